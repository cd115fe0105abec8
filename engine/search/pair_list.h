#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/search/train_set.h"
#include "ocula/match_options.h"

namespace ocula::engine {

struct PlacedPair {
  int64_t position = 0;
  ImagePair images;
  Extent query;
  Extent train;
};

// Goes through a request's pairs in order of position. The options and the layout must outlive it.
class PairList {
 public:
  // Checks the start, and that listed images exist.
  static absl::StatusOr<PairList> Open(const MatchPairsOptions& options, const TrainSet& train);

  // Pairs each of `images`, which exist, with a query of so many rows from outside the layout.
  static constexpr int kOuter = -1;
  static PairList WithOuter(int query_rows, std::vector<int> images, const Layout& layout);

  // Null after the last.
  std::optional<PlacedPair> Peek() const;
  void Advance();

 private:
  PairList(const MatchPairsOptions& options, const Layout& layout)
      : listed_(options.pairs ? &*options.pairs : nullptr), layout_(&layout) {}

  const std::vector<ImagePair>* listed_;
  const Layout* layout_;
  std::vector<int> images_;
  // An index into the listed pairs, or with `train_` two into the images.
  size_t next_ = 0;
  size_t train_ = 1;
  std::optional<int> outer_rows_;
};

}  // namespace ocula::engine
