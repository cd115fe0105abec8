#include "server/rpc/call_log.h"

#include <random>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "common/wire/metadata.h"
#include "common/wire/report.h"
#include "ocula/error_reason.h"
#include "ocula/v1/pipeline.pb.h"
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
                               {"compile_seconds", absl::ToDoubleSeconds(report.compile_time)},
                               {"queue_seconds", absl::ToDoubleSeconds(report.queue_time)},
                               {"upload_seconds", absl::ToDoubleSeconds(report.upload_time)},
                               {"compute_seconds", absl::ToDoubleSeconds(report.compute_time)},
                               {"download_seconds", absl::ToDoubleSeconds(report.download_time)}});
}

std::string ShapeOf(const wire::ZeroCopyMessage& request, const v1::Tensor& tensor) {
  if (tensor.has_encoded())
    return absl::StrCat("a file of ", request.ViewFile(tensor).spec().bytes(), " bytes");
  if (tensor.has_shared_file())
    return absl::StrCat("a file of ", tensor.shared_file().length(), " bytes");
  if (tensor.has_stored()) return absl::StrCat("stored image ", tensor.stored().image());
  if (tensor.shape_size() == 0) return tensor.hash().empty() ? "" : "cached";
  const absl::StatusOr<TensorSpec> spec = wire::ReadSpec(tensor);
  return spec.ok() ? spec->ToString() : "";
}

// `name` is what the request calls `part`. A batch may have thousands of tensors.
void Survey(const wire::ZeroCopyMessage& request, const wire::Message& part, absl::string_view name,
            Subject& subject) {
  constexpr size_t kMostShapeBytes = 300, kMostNameBytes = 40;
  constexpr absl::string_view kMore = ", ...";
  if (subject.collection.empty())
    subject.collection = CollectionIn(part).substr(0, kMostShapeBytes);
  if (part.GetDescriptor() == v1::Tensor::descriptor()) {
    const std::string shape = ShapeOf(request, static_cast<const v1::Tensor&>(part));
    if (!shape.empty() && subject.shapes.size() < kMostShapeBytes) {
      absl::StrAppend(&subject.shapes, subject.shapes.empty() ? "" : ", ",
                      name.substr(0, kMostNameBytes), ": ", shape);
    } else if (!shape.empty() && !subject.shapes.ends_with(std::string(kMore))) {
      absl::StrAppend(&subject.shapes, kMore);
    }
  }
  if (part.GetDescriptor() == v1::NamedTensor::descriptor()) {
    const auto& named = static_cast<const v1::NamedTensor&>(part);
    return Survey(request, named.tensor(), named.name(), subject);
  }
  const google::protobuf::Reflection& reflection = *part.GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  reflection.ListFields(part, &fields);
  for (const auto* field : fields) {
    if (field->message_type() == nullptr) continue;
    if (!field->is_repeated())
      Survey(request, reflection.GetMessage(part, field), field->name(), subject);
    const int count = field->is_repeated() ? std::min(reflection.FieldSize(part, field), 16) : 0;
    for (int i = 0; i < count; ++i)
      Survey(request, reflection.GetRepeatedMessage(part, field, i), field->name(), subject);
  }
}

}  // namespace

std::string TraceparentOf(const Call& call) {
  std::string given = call.Metadata(wire::kTraceparentKey).value_or("");
  // It is version-trace-parent-flags, and later versions may add more.
  const std::vector<absl::string_view> parts = absl::StrSplit(given, '-');
  const bool is_well_formed = given.size() <= 256 && parts.size() >= 4 && parts[1].size() == 32 &&
                              given.find_first_not_of("0123456789abcdef-") == std::string::npos;
  return is_well_formed ? given : "";
}

Subject SubjectOf(const wire::ZeroCopyMessage& request) {
  Subject subject;
  Survey(request, request.message(), "", subject);
  return subject;
}

// Every message that names a collection does so in one of these two ways.
std::string CollectionIn(const wire::Message& part) {
  const google::protobuf::Descriptor& type = *part.GetDescriptor();
  const auto* field =
      type.FindFieldByName(absl::StrContains(type.name(), "Collection") ? "name" : "collection");
  return field != nullptr ? part.GetReflection()->GetString(part, field) : "";
}

std::string RequestIdOf(const Call& call) {
  constexpr size_t kMaxBytes = 128;
  if (const auto id = call.Metadata(wire::kRequestIdKey); id && !id->empty())
    return id->substr(0, kMaxBytes);
  if (const std::string trace = TraceparentOf(call); !trace.empty())
    return trace.substr(trace.find('-') + 1, 32);
  thread_local std::mt19937_64 random(std::random_device{}());
  return absl::StrCat(absl::Hex(random(), absl::kZeroPad16));
}

bool IsServersFault(const absl::Status& status) {
  return absl::IsInternal(status) || absl::IsUnknown(status) || absl::IsDataLoss(status) ||
         ReasonOf(status) == kDeviceLost;
}

void LogCall(const EndedCall& call) {
  std::vector<LogField> fields = {{"method", std::string(call.method.name())},
                                  {"code", absl::StatusCodeToString(call.status.code())},
                                  {"seconds", absl::ToDoubleSeconds(call.time)},
                                  {"request_id", call.request_id},
                                  {"peer", call.peer}};
  const auto add_if_any = [&fields](const char* key, const std::string& value) {
    if (!value.empty()) fields.push_back({key, value});
  };
  add_if_any("caller", call.caller);
  add_if_any("traceparent", call.traceparent);
  add_if_any("collection", call.subject.collection);
  add_if_any("shapes", call.subject.shapes);
  if (!call.status.ok()) fields.push_back({"error", std::string(call.status.message())});
  if (call.reply != nullptr) AddReport(*call.reply, fields);
  const bool failed = IsServersFault(call.status);
  LogLine(failed ? Severity::kError : Severity::kWarning, failed ? "failed call" : "slow call",
          fields);
}

}  // namespace ocula::server
