// The messages that the flow calls and the flow stream share. Errors name fields as a single call
// has them.
#pragma once

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "ocula/flow_options.h"
#include "ocula/v1/block_flow.pb.h"
#include "ocula/v1/flow.pb.h"

namespace ocula::server {

absl::StatusOr<FlowOptions> ReadFlowOptions(const v1::FlowOptions& message);
absl::StatusOr<BlockFlowOptions> ReadFlowOptions(const v1::BlockFlowOptions& message);

// Points are viewed, not copied, so `owner` must hold the message.
absl::StatusOr<FlowResultOptions> ReadResultOptions(const v1::FlowResultOptions& message,
                                                    const std::shared_ptr<const void>& owner);

// `tensors` are what engine::DownloadField() downloaded for these options.
void WriteFlowResult(const FlowResultOptions& options, const std::vector<Tensor>& tensors,
                     v1::FlowResult& message);

}  // namespace ocula::server
