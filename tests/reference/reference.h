// Each operation's definition as plain loops in double precision. They share no code with the
// engine, and assume valid input.
#pragma once

#include <optional>
#include <vector>

#include "ocula/flow_options.h"
#include "ocula/morphology_options.h"
#include "ocula/tensor.h"

namespace ocula::reference {

// Frames are grey. Returns (x, y) for each pixel.
std::vector<double> Farneback(const Tensor& first, const Tensor& second,
                              const std::optional<Tensor>& initial_flow,
                              const FlowOptions& options);

struct BlockVectors {
  std::vector<double> flow;
  std::vector<double> costs;
};

// Frames are grey. It visits the candidates one by one, in order.
BlockVectors BlockMatching(const Tensor& first, const Tensor& second,
                           const std::optional<Tensor>& initial_flow,
                           const BlockFlowOptions& options);

// The element must be a mask with an anchor.
std::vector<double> Morphology(const Tensor& image, const MorphologyOptions& options);

// Mirrors `at` into [0, size), repeating the edge pixel or not.
inline int Mirror(int at, int size, bool repeat_edge) {
  if (size == 1) return 0;
  const int shift = repeat_edge ? 1 : 0;
  while (at < 0 || at >= size) at = at < 0 ? -at - shift : 2 * (size - 1) + shift - at;
  return at;
}

}  // namespace ocula::reference
