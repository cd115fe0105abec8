// From proto/ocula/v1/template.proto.
#pragma once

#include <optional>

#include "ocula/flow_options.h"
#include "ocula/geometry.h"

namespace ocula {

// generated: enum TemplateMethod
enum class TemplateMethod {
  kSqdiff = 1,
  kSqdiffNormed,
  kCcorr,
  kCcorrNormed,
  kCcoeff,
  kCcoeffNormed
};
// end generated

// generated: struct PeakOptions TemplateOptions

struct PeakOptions {
  // How many of the best peaks. By default 1, or with a threshold 1000, and then a warning if there
  // are more. From 1 to 100000.
  std::optional<int> max_count;
  // The worst score to keep. A number.
  std::optional<double> threshold;
  // The distance on each axis within which a better score suppresses a position. By default half of
  // the template's size, and at least 1. Each side from 0 to 65535, in pixels.
  std::optional<Size> radius;
  // The least and the greatest size to look for the template at, as multiples of its own. By
  // default only 1. From 0.1 to 10.
  std::vector<double> scales;
  // The least and the greatest angle to look for it at, anticlockwise. By default only 0. From -360
  // to 360, in degrees.
  std::vector<double> angles;
  // What is added to each scale to get the next. By default they grow by a ratio that moves the
  // template's corners by 3 pixels, within 3% and 15%. From 0.001 to 10.
  std::optional<double> scale_step;
  // The same for angles. By default it moves the corners as far, within 2 and 10 degrees. From 0.01
  // to 360, in degrees.
  std::optional<double> angle_step;

  bool operator==(const PeakOptions&) const = default;
};

struct TemplateOptions {
  // How a window is scored.
  TemplateMethod method = TemplateMethod::kCcoeffNormed;
  // If set, the reply holds the best peaks instead of the score map.
  std::optional<PeakOptions> peaks;
  // Compares the channels as they are, as OpenCV does, so their numbers must agree. Otherwise a
  // fourth is alpha, and if only one of the image and the template is grey, the other is made so.
  bool keep_channels = false;
  // The order of colour channels, for turning them grey.
  ChannelOrder channel_order = ChannelOrder::kBgr;

  bool operator==(const TemplateOptions&) const = default;
};
// end generated

}  // namespace ocula
