#include "client/cpp/replies.h"

#include "common/status.h"
#include "common/wire/report.h"

namespace ocula {

absl::StatusOr<Tensor> ViewResult(const v1::Tensor& message, const wire::ZeroCopyMessage& reply) {
  if (&message == &v1::Tensor::default_instance()) return Tensor();
  if (message.has_encoded()) return reply.ViewFile(message);
  absl::StatusOr<Tensor> tensor = reply.View(message, "a tensor");
  if (tensor.ok()) return tensor;
  return absl::InternalError(absl::StrCat("the reply is malformed: ", tensor.status().message()));
}

absl::StatusOr<std::vector<DescriptorMatch>> ReadMatches(const v1::Matches& message,
                                                         const wire::ZeroCopyMessage& reply) {
  OCULA_ASSIGN_OR_RETURN(const Tensor query_list, ViewResult(message.query(), reply));
  OCULA_ASSIGN_OR_RETURN(const Tensor image_list, ViewResult(message.image(), reply));
  OCULA_ASSIGN_OR_RETURN(const Tensor row_list, ViewResult(message.row(), reply));
  OCULA_ASSIGN_OR_RETURN(const Tensor distance_list, ViewResult(message.distance(), reply));
  const auto queries = query_list.ToVector<int32_t>();
  const auto images = image_list.ToVector<int32_t>();
  const auto rows = row_list.ToVector<int32_t>();
  const auto distances = distance_list.ToVector<float>();
  const size_t count = queries.size();
  if (images.size() != count || rows.size() != count || distances.size() != count) {
    return absl::InternalError("the reply is malformed: its lists differ in length");
  }
  std::vector<DescriptorMatch> matches(count);
  for (size_t i = 0; i < count; ++i) matches[i] = {queries[i], images[i], rows[i], distances[i]};
  return matches;
}

std::optional<Matrix> ReadMatrix(const google::protobuf::RepeatedField<float>& entries) {
  Matrix matrix{};
  if (entries.size() != std::ssize(matrix)) return std::nullopt;
  std::ranges::copy(entries, matrix.begin());
  return matrix;
}

absl::StatusOr<FlowResult> ReadFlowResult(const v1::Report& report, const v1::FlowResult& message,
                                          const wire::ZeroCopyMessage& reply) {
  FlowResult result{wire::ReadReport(report)};
  OCULA_ASSIGN_OR_RETURN(result.flow, ViewResult(message.flow(), reply));
  OCULA_ASSIGN_OR_RETURN(result.statistics, ViewResult(message.statistics(), reply));
  OCULA_ASSIGN_OR_RETURN(result.confidence, ViewResult(message.confidence(), reply));
  OCULA_ASSIGN_OR_RETURN(result.cost, ViewResult(message.cost(), reply));
  return result;
}

absl::StatusOr<PipelineResult> ReadPipelineResult(
    const v1::Report& report, const google::protobuf::RepeatedPtrField<v1::NamedTensor>& outputs,
    const wire::ZeroCopyMessage& reply) {
  PipelineResult result{wire::ReadReport(report)};
  for (const v1::NamedTensor& output : outputs) {
    OCULA_ASSIGN_OR_RETURN(Tensor tensor, ViewResult(output.tensor(), reply));
    result.outputs.push_back({output.name(), std::move(tensor)});
  }
  return result;
}

}  // namespace ocula
