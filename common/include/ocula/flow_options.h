// proto/ocula/v1/flow.proto gives each option's meaning and limits. Enums have its values.
#pragma once

namespace ocula {

enum class FlowWindow { kBox = 1, kGaussian };
enum class ChannelOrder { kBgr = 1, kRgb };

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
  double intensity_scale = 1;
};

}  // namespace ocula
