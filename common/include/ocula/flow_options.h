// The flow files in proto/ocula/v1 give each option's meaning and limits. Enums have their values.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "absl/time/time.h"
#include "ocula/geometry.h"
#include "ocula/tensor.h"

namespace ocula {

enum class FlowWindow { kBox = 1, kGaussian };
enum class ChannelOrder { kBgr = 1, kRgb };

// Farneback's method.
struct FlowOptions {
  double pyr_scale = 0.5;
  int levels = 5;
  int win_size = 13;
  int iterations = 10;
  int poly_n = 5;
  double poly_sigma = 1.1;
  FlowWindow window = FlowWindow::kBox;
  bool fast_pyramids = false;
  ChannelOrder channel_order = ChannelOrder::kBgr;
  std::optional<double> intensity_scale;  // By default, one that suits the frames' values.
};

struct BlockFlowOptions {
  Size block = {16, 16};
  Size shift = {8, 8};
  Size max_range = {16, 16};
  // By default 2 and 128, which are divided by 255 for masks of 0 and 1.
  std::optional<double> accept_level;
  std::optional<double> escape_level;
  ChannelOrder channel_order = ChannelOrder::kBgr;
};

// The mean of each cell of size x size vectors.
struct FlowGrid {
  int size = 1;
};

// The flow at float32 [count, 2] positions.
struct FlowPoints {
  Tensor points;
};

// Statistics instead of vectors.
struct FlowRegions {
  std::vector<Rect> rects;
  double speed_threshold = 1;
};

// What to return of a flow field. By default, all of it as float32.
struct FlowResultOptions {
  std::variant<FlowGrid, FlowPoints, FlowRegions> layout;
  ElementType vector_type = ElementType::kFloat32;
  bool confidence = false;  // For Farneback's method.
  bool cost = false;        // For block matching.
};

struct FlowStreamOptions {
  std::variant<FlowOptions, BlockFlowOptions> method;
  FlowResultOptions result;
  bool warm_start = false;
  // Without one, no frame is dropped.
  std::optional<absl::Duration> max_wait;
};

}  // namespace ocula
