// proto/ocula/v1/collection.proto gives each field's meaning and limits.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/time/time.h"
#include "ocula/feature_options.h"
#include "ocula/tensor.h"

namespace ocula {

struct CollectionInfo {
  std::string name;
  std::optional<ElementType> element_type;
  int length = 0;
  int images = 0;
  int64_t rows = 0;
  int next_image = 0;
  absl::Time create_time;
  std::optional<absl::Time> expire_time;
  std::optional<FeatureOptions> features;
  bool has_keypoints = false;

  bool operator==(const CollectionInfo&) const = default;
};

struct ImageInfo {
  int image = 0;
  int rows = 0;
  std::string label;
  Size size;  // Zero unless it has keypoints.

  bool operator==(const ImageInfo&) const = default;
};

struct NewImage {
  Tensor descriptors;
  std::string label;
  // Only if it has a size.
  Tensor keypoints;
  Size size;
  std::optional<FeatureOptions> features;

  static NewImage Of(const Features& made, std::string its_label = "") {
    return {made.descriptors, std::move(its_label), made.keypoints, made.size, made.options};
  }
};

struct StoredImage {
  ImageInfo info;
  Tensor descriptors;
  Tensor keypoints;  // Only if it has a size.
};

struct SearchHit {
  int image = 0;
  std::string label;
  int matches = 0;
  int inliers = 0;
  Matrix matrix{};

  bool operator==(const SearchHit&) const = default;
};

struct RankedImage {
  int image = 0;
  int64_t matches = 0;
  std::string label;

  bool operator==(const RankedImage&) const = default;
};

}  // namespace ocula
