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

struct DetectOptions {
  double scale_factor = 1.1;
  int min_neighbors = 3;
  Size min_size;
  Size max_size;  // A side of 0 has no limit.
  ChannelOrder channel_order = ChannelOrder::kBgr;
};

}  // namespace ocula
