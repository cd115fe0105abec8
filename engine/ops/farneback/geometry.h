// The sizes and filter weights of Farneback's method, from options that are already valid.
#pragma once

#include <array>
#include <vector>

#include "engine/ops/farneback/kernels.h"
#include "ocula/flow_options.h"
#include "ocula/geometry.h"

namespace ocula::engine::farneback {

inline constexpr int kMaxFlowLevels = 64;
// generated: most FlowOptions.win_size kMaxWindowSide
inline constexpr int kMaxWindowSide = 201;
// end generated
inline constexpr int kMaxWindowRadius = kMaxWindowSide / 2;

struct Layer {
  Size size;
  double scale = 1;
};

// From the frame's own size to the coarsest. It stops one past kMaxFlowLevels, for the caller to
// refuse.
std::vector<Layer> PyramidLayers(Size frame, const FlowOptions& options);

// How a bilinear resize samples, with pixel centres aligned.
Sampling ResizeSampling(int source_size, int target_size);

// The blur that the frame gets before it is resized by `scale`. The size is odd.
std::vector<float> LayerBlur(double scale);

struct Window {
  // For each axis. The size is odd.
  std::vector<float> weights;
  // Turns the weighted sum over both axes into a mean.
  float scale = 1;
};

Window WindowOf(const FlowOptions& options);

// (smooth, slope, curve, 0) at each distance from 0 to poly_n: see kernels/farneback/fit.cl.
std::vector<std::array<float, 4>> ExpansionWeights(const FlowOptions& options);

}  // namespace ocula::engine::farneback
