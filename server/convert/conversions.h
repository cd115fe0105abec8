// The conversion of each operation, and what they share.
#pragma once

#include <memory>

#include "common/wire/report.h"
#include "server/convert/operation.h"

namespace ocula::v1 {
class BlockFlowRequest;
class FlowRequest;
class IntegralRequest;
class MorphologyRequest;
}  // namespace ocula::v1

namespace ocula::server {

absl::StatusOr<Conversion> ConvertFlow(const std::shared_ptr<const v1::FlowRequest>& request);
absl::StatusOr<Conversion> ConvertBlockFlow(
    const std::shared_ptr<const v1::BlockFlowRequest>& request);
absl::StatusOr<Conversion> ConvertMorphology(
    const std::shared_ptr<const v1::MorphologyRequest>& request);
absl::StatusOr<Conversion> ConvertIntegral(
    const std::shared_ptr<const v1::IntegralRequest>& request);

// `fill(tensors, response)` writes everything but the report.
template <typename Response, typename Fill>
Conversion MakeConversion(engine::Planner planner, Fill fill) {
  return {std::move(planner), [fill = std::move(fill)](const engine::JobResult& result) {
            auto response = std::make_unique<Response>();
            wire::WriteReport(result.report, *response->mutable_report());
            fill(result.tensors, *response);
            return response;
          }};
}

}  // namespace ocula::server
