#include "server/rpc/call_log.h"

#include <random>

#include "absl/strings/str_split.h"
#include "common/wire/metadata.h"
#include "common/wire/report.h"
#include "ocula/error_reason.h"
#include "server/log.h"

namespace ocula::server {
namespace {

void AddReport(const wire::Message& reply, std::vector<LogField>& fields) {
  const auto* field = reply.GetDescriptor()->FindFieldByName("report");
  if (field == nullptr) return;
  const Report report = wire::ReadReport(
      static_cast<const v1::Report&>(reply.GetReflection()->GetMessage(reply, field)));
  fields.insert(fields.end(), {{"device", report.device},
                               {"batch_size", static_cast<double>(report.batch_size)},
                               {"queue_seconds", absl::ToDoubleSeconds(report.queue_time)},
                               {"upload_seconds", absl::ToDoubleSeconds(report.upload_time)},
                               {"compute_seconds", absl::ToDoubleSeconds(report.compute_time)},
                               {"download_seconds", absl::ToDoubleSeconds(report.download_time)}});
}

}  // namespace

std::string RequestIdOf(const Call& call) {
  constexpr size_t kMaxBytes = 128;
  if (const auto id = call.Metadata(wire::kRequestIdKey); id && !id->empty())
    return id->substr(0, kMaxBytes);
  // It is version-trace-parent-flags.
  const std::vector<std::string> parts =
      absl::StrSplit(call.Metadata("traceparent").value_or(""), '-');
  if (parts.size() >= 4 && parts[1].size() == 32) return parts[1];
  thread_local std::mt19937_64 random(std::random_device{}());
  return absl::StrCat(absl::Hex(random(), absl::kZeroPad16));
}

bool IsServersFault(const absl::Status& status) {
  return absl::IsInternal(status) || absl::IsUnknown(status) || absl::IsDataLoss(status) ||
         ReasonOf(status) == kDeviceLost;
}

void LogCall(const EndedCall& call) {
  std::vector<LogField> fields = {{"method", call.method.name()},
                                  {"code", absl::StatusCodeToString(call.status.code())},
                                  {"seconds", absl::ToDoubleSeconds(call.time)},
                                  {"request_id", call.request_id},
                                  {"peer", call.peer}};
  if (!call.caller.empty()) fields.push_back({"caller", call.caller});
  if (!call.status.ok()) fields.push_back({"error", std::string(call.status.message())});
  if (call.reply != nullptr) AddReport(*call.reply, fields);
  const bool failed = IsServersFault(call.status);
  LogLine(failed ? Severity::kError : Severity::kWarning, failed ? "failed call" : "slow call",
          fields);
}

}  // namespace ocula::server
