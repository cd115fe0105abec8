// proto/ocula/v1/collection.proto gives each field's meaning and limits.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/time/time.h"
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

  bool operator==(const CollectionInfo&) const = default;
};

struct ImageInfo {
  int image = 0;
  int rows = 0;
  std::string label;

  bool operator==(const ImageInfo&) const = default;
};

struct NewImage {
  Tensor descriptors;
  std::string label;
};

struct RankedImage {
  int image = 0;
  int64_t matches = 0;
  std::string label;

  bool operator==(const RankedImage&) const = default;
};

}  // namespace ocula
