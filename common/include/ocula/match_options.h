// From proto/ocula/v1/match.proto.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <vector>

#include "ocula/tensor.h"

namespace ocula {

// generated: enum Norm
enum class Norm { kL2 = 1, kL2Squared, kHamming, kHamming2, kL1, kCosine };
// end generated

// generated: struct MatchOptions

struct MatchOptions {
  // The distance between two rows.
  Norm norm = Norm::kL2;
  // The most matches for each query: its nearest rows. By default 1, except that a radius with
  // neither ratio nor cross_check finds every row within it. From 1 to 1024.
  std::optional<int> k;
  // Keeps only matches whose distance is at most this, so 0 finds duplicates. If they would not fit
  // a reply, the call fails with RESOURCE_EXHAUSTED and gives their count. At least 0.
  std::optional<float> radius;
  // Keeps a query's nearest row only if its distance is less than this fraction of the next row's,
  // or there is no next row. This is Lowe's test. The radius does not hide the next row. k must be
  // unset or 1. Above 0 and at most 1.
  std::optional<double> ratio;
  // Makes the ratio test's next row the nearest one of a different image, so that a repeated
  // pattern still counts for its image. It needs a ratio.
  bool ratio_across_images = false;
  // Keeps a query's nearest row only if this query is also nearest to that row. Only queries that
  // the masks permit count, and the lowest index wins ties both ways. k must be unset or 1.
  bool cross_check = false;

  bool operator==(const MatchOptions&) const = default;
};
// end generated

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
