// The best peaks of a score map.
#pragma once

#include <string>
#include <vector>

#include "engine/ops/template/kernels.h"

namespace ocula::engine::templates {

// Scores times this are better when lower.
inline float SignOf(Method method) { return method.sum == kSumOfDifferences ? 1 : -1; }

struct FoundPeaks {
  DeviceTensor total;  // One int32: how many pass the threshold.
  // Boxes, positions and scores, counted and with the best first.
  std::vector<DeviceTensor> best;
};

FoundPeaks PlanPeaks(PlanBuilder& plan, const DeviceTensor& scores, Size pattern, Method method,
                     const PeakOptions& options);

// If the default count left some out.
void WarnOfLostPeaks(const Tensor& total, const PeakOptions& options,
                     std::vector<std::string>& warnings);

}  // namespace ocula::engine::templates
