// proto/ocula/v1/template.proto gives each option's meaning and limits. Enums have its values.
#pragma once

#include <optional>

#include "ocula/flow_options.h"
#include "ocula/geometry.h"

namespace ocula {

enum class TemplateMethod {
  kSqdiff = 1,
  kSqdiffNormed,
  kCcorr,
  kCcorrNormed,
  kCcoeff,
  kCcoeffNormed,
};

struct PeakOptions {
  // By default 1, or with a threshold 1000.
  std::optional<int> max_count;
  // The worst score to keep.
  std::optional<double> threshold;
  // A peak beats every position this near it. By default half of the template's size.
  std::optional<Size> radius;
};

struct TemplateOptions {
  TemplateMethod method = TemplateMethod::kCcoeffNormed;
  // If set, the result is the best peaks instead of the score map.
  std::optional<PeakOptions> peaks;
  // As in OpenCV: a fourth channel is not alpha, and colour is not made grey to suit the other
  // side.
  bool keep_channels = false;
  ChannelOrder channel_order = ChannelOrder::kBgr;
};

}  // namespace ocula
