#include "common/status.h"

#include "absl/strings/cord.h"

namespace ocula {

std::string ReasonOf(const absl::Status& status) {
  return std::string(status.GetPayload(kReasonKey).value_or(absl::Cord()));
}

absl::Status WithReason(absl::Status status, absl::string_view reason) {
  if (!reason.empty()) status.SetPayload(kReasonKey, absl::Cord(reason));
  return status;
}

absl::Status Prefixed(absl::string_view prefix, const absl::Status& status) {
  if (status.ok()) return status;
  return WithReason({status.code(), absl::StrCat(prefix, status.message())}, ReasonOf(status));
}

}  // namespace ocula
