// The best peaks of a score map.
#pragma once

#include <string>
#include <vector>

#include "engine/ops/template/kernels.h"

namespace ocula::engine::templates {

struct FoundPeaks {
  DeviceTensor total;  // One int32: how many pass the threshold.
  DeviceTensor peaks;  // The bytes of a Peak for each of the best, in no order, and then anything.
};

FoundPeaks PlanPeaks(PlanBuilder& plan, const DeviceTensor& scores, Size pattern, Method method,
                     const PeakOptions& options);

// Boxes, positions and scores, with the best first.
std::vector<Tensor> ReadPeaks(const Tensor& total, const Tensor& peaks, Method method,
                              const PeakOptions& options, std::vector<std::string>& warnings);

}  // namespace ocula::engine::templates
