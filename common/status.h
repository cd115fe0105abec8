// Making and passing on errors.
#pragma once

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "ocula/error_reason.h"

#define OCULA_RETURN_IF_ERROR(expression)                                                  \
  do {                                                                                     \
    if (absl::Status ocula_status = (expression); !ocula_status.ok()) return ocula_status; \
  } while (false)

#define OCULA_JOIN_TOKENS(a, b) a##b
#define OCULA_JOIN(a, b) OCULA_JOIN_TOKENS(a, b)

// `target` may be a declaration, so it cannot stand in parentheses.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define OCULA_ASSIGN_OR_RETURN(target, ...) \
  OCULA_ASSIGN_THROUGH(OCULA_JOIN(ocula_result_, __COUNTER__), target, __VA_ARGS__)
#define OCULA_ASSIGN_THROUGH(result, target, ...) \
  auto result = (__VA_ARGS__);                    \
  if (!result.ok()) return result.status();       \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)

namespace ocula {

// The trailing metadata that carries an error's reason.
inline constexpr absl::string_view kReasonKey = "ocula-error-reason";

template <typename... Parts>
absl::Status Invalid(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

template <typename... Parts>
absl::Status Exhausted(const Parts&... parts) {
  return absl::ResourceExhaustedError(absl::StrCat(parts...));
}

absl::Status WithReason(absl::Status status, absl::string_view reason);

inline absl::Status Unavailable(absl::string_view reason, absl::string_view message) {
  return WithReason(absl::UnavailableError(message), reason);
}

// The same error with `prefix` before its message. OK stays OK.
absl::Status Prefixed(absl::string_view prefix, const absl::Status& status);

template <typename T>
absl::StatusOr<T> Prefixed(absl::string_view prefix, absl::StatusOr<T> result) {
  if (!result.ok()) return Prefixed(prefix, result.status());
  return result;
}

}  // namespace ocula
