// proto/ocula/v1/cascade.proto gives each field's meaning and limits.
#pragma once

#include <vector>

#include "absl/strings/string_view.h"
#include "ocula/flow_options.h"
#include "ocula/geometry.h"

namespace ocula {

// Why a call was NOT_FOUND: the server does not have the cascade that it named by its hash.
inline constexpr absl::string_view kUnknownCascade = "UNKNOWN_CASCADE";

// What a cascade is made of.
struct CascadeModel {
  enum class FeatureType { kHaar = 1, kLbp };

  struct Node {
    int left = 0;
    int right = 0;
    int feature = 0;
    float threshold = 0;
    std::vector<int> subset;
  };

  struct Tree {
    std::vector<Node> nodes;
    std::vector<float> leaves;
  };

  struct Stage {
    float threshold = 0;
    std::vector<Tree> trees;
  };

  struct Rectangle {
    Rect area;
    float weight = 0;
  };

  struct Feature {
    std::vector<Rectangle> rectangles;
    bool tilted = false;
  };

  Size window;
  std::vector<Stage> stages;
  std::vector<Feature> features;
  FeatureType feature_type = FeatureType::kHaar;
};

// generated: struct DetectOptions

struct DetectOptions {
  // Each size of box that is tried is this many times the last. The first is the cascade's window.
  // From 1.001 to 1000.
  double scale_factor = 1.1;
  // Similar candidates become one box, their mean, if there are more of them than this, and 0
  // returns the candidates themselves. At least 0.
  int min_neighbors = 3;
  // Boxes that are narrower or lower are not tried. If the two limits leave no size, the one
  // nearest to this is tried, with a warning. Each side at least 0, in pixels.
  Size min_size = {0, 0};
  // Boxes that are wider or higher are not tried. Each side is at least that of min_size, or 0 for
  // no limit. In pixels.
  Size max_size = {0, 0};
  // The order of colour channels, for turning them grey.
  ChannelOrder channel_order = ChannelOrder::kBgr;

  bool operator==(const DetectOptions&) const = default;
};
// end generated

}  // namespace ocula
