// Replies as the client's results. Tensors view the bytes of `reply`, which they share.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "common/wire/zero_copy.h"
#include "ocula/results.h"
#include "ocula/v1/flow_result.pb.h"
#include "ocula/v1/match.pb.h"
#include "ocula/v1/pipeline.pb.h"

namespace ocula {

// A tensor that the reply does not have is empty, and one that is encoded is its file.
absl::StatusOr<Tensor> ViewResult(const v1::Tensor& message, const wire::ZeroCopyMessage& reply);

absl::StatusOr<FlowResult> ReadFlowResult(const v1::Report& report, const v1::FlowResult& message,
                                          const wire::ZeroCopyMessage& reply);

absl::StatusOr<PipelineResult> ReadPipelineResult(
    const v1::Report& report, const google::protobuf::RepeatedPtrField<v1::NamedTensor>& outputs,
    const wire::ZeroCopyMessage& reply);

// Nothing unless there are nine.
std::optional<Matrix> ReadMatrix(const google::protobuf::RepeatedField<float>& entries);

absl::StatusOr<std::vector<DescriptorMatch>> ReadMatches(const v1::Matches& message,
                                                         const wire::ZeroCopyMessage& reply);

}  // namespace ocula
