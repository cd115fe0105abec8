// proto/ocula/v1/match.proto gives each option's meaning and limits. Enums have its values.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <vector>

#include "ocula/tensor.h"

namespace ocula {

enum class Norm { kL2 = 1, kL2Squared, kHamming, kHamming2, kL1, kCosine };

struct MatchOptions {
  Norm norm = Norm::kL2;
  std::optional<int> k;
  std::optional<float> radius;
  std::optional<double> ratio;
  bool ratio_across_images = false;
  bool cross_check = false;

  bool operator==(const MatchOptions&) const = default;
};

// The images whose indices are in [first, end).
struct ImageRange {
  int first = 0;
  int end = std::numeric_limits<int>::max();

  bool operator==(const ImageRange&) const = default;
};

// Narrows what the queries may match.
struct MatchFilter {
  std::vector<ImageRange> include;
  std::vector<ImageRange> exclude;
  std::map<int, Tensor> masks;  // By image.
};

struct ImagePair {
  int query_image = 0;
  int train_image = 0;

  bool operator==(const ImagePair&) const = default;
};

struct MatchPairsOptions {
  // Unset means every two images.
  std::optional<std::vector<ImagePair>> pairs;
  MatchOptions match;
  int min_matches = 0;
  int64_t start = 0;
};

}  // namespace ocula
