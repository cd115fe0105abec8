// SIFT's pyramid of Gaussian blurs.
#pragma once

#include <vector>

#include "engine/ops/features/detector.h"

namespace ocula::engine::sift {

using features::Framing;
#include "kernels/sift/tasks.inc"

struct Pyramid {
  Address address;
  std::vector<Octave> octaves;  // At least one.
  int first_number = 0;         // -1 if the image was doubled.
};

Pyramid PlanPyramid(PlanBuilder& plan, const DeviceTensor& image, const FeatureOptions& options);

// One of those that go over whole layers, and its groups for so many rows of runs.
KernelSpec LayerKernel(const PlanBuilder& plan, std::string name);
int64_t GroupsForRuns(const PlanBuilder& plan, int width, int rows);

}  // namespace ocula::engine::sift
