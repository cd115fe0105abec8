#include "client/cpp/envelope.h"

#include <utf8.h>

#include <algorithm>
#include <limits>

#include "absl/strings/cord.h"
#include "absl/strings/escaping.h"
#include "common/status.h"
#include "common/wire/metadata.h"

namespace ocula {
namespace {

// Text that is not UTF-8 would be sent, and make the whole message unreadable.
absl::Status CheckText(const wire::Message& part) {
  const google::protobuf::Descriptor& type = *part.GetDescriptor();
  const google::protobuf::Reflection& reflection = *part.GetReflection();
  for (int number = 0; number < type.field_count(); ++number) {
    const auto* field = type.field(number);
    if (field->type() != google::protobuf::FieldDescriptor::TYPE_STRING) continue;
    for (int i = 0; i < (field->is_repeated() ? reflection.FieldSize(part, field) : 1); ++i) {
      const std::string text = field->is_repeated() ? reflection.GetRepeatedString(part, field, i)
                                                    : reflection.GetString(part, field);
      if (utf8::is_valid(text)) continue;
      return Invalid(field->name(), " is \"", absl::CHexEscape(text), "\"; it must be UTF-8");
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::string_view Lookup(const Metadata& metadata, absl::string_view key) {
  const auto found = std::ranges::find(metadata, key, &Metadata::value_type::first);
  return found == metadata.end() ? absl::string_view() : found->second;
}

Metadata IdentityOf(const ClientOptions& options, const std::string& client_id) {
  Metadata metadata = {{wire::kClientIdKey, client_id}};
  if (!options.token.empty())
    metadata.emplace_back(wire::kAuthorizationKey, "Bearer " + options.token);
  if (!options.log_id.empty()) metadata.emplace_back(wire::kRequestIdKey, options.log_id);
  return metadata;
}

absl::StatusOr<wire::Rope> Serialize(const wire::ZeroCopyMessage& request) {
  if (request.size() > std::numeric_limits<int32_t>::max()) {
    return Exhausted("the request takes ", request.size(), " bytes; no message may pass 2 GiB");
  }
  for (const wire::Message* part : wire::PartsOf(request.message()))
    OCULA_RETURN_IF_ERROR(CheckText(*part));
  return request.Serialize();
}

absl::Status Explain(const absl::Status& status, const Metadata& trailers,
                     const ClientOptions& options) {
  if (status.ok()) return status;
  const absl::string_view reason = Lookup(trailers, kReasonKey);
  if (absl::IsUnavailable(status) && reason.empty()) {
    return absl::UnavailableError(absl::StrCat(
        "cannot reach an Ocula server at ", options.address, "; is ocula-server running there, ",
        options.tls ? "with TLS and certificates that both ends trust" : "without TLS", "? (",
        status.message(), ")"));
  }
  absl::Status error = WithReason(status, reason);
  for (const char* key : {wire::kRequestIdKey, wire::kRetryAfterKey}) {
    const absl::string_view value = Lookup(trailers, key);
    if (!value.empty()) error.SetPayload(key, absl::Cord(value));
  }
  return error;
}

std::string LogIdOf(const absl::Status& status) {
  return std::string(status.GetPayload(wire::kRequestIdKey).value_or(absl::Cord()));
}

absl::Status Malformed(absl::string_view how) {
  return absl::InternalError(absl::StrCat("the reply is malformed: ", how));
}

absl::StatusOr<wire::ZeroCopyMessage> OrMalformed(absl::StatusOr<wire::ZeroCopyMessage> parsed) {
  if (!parsed.ok()) return Malformed(parsed.status().message());
  return parsed;
}

}  // namespace ocula
