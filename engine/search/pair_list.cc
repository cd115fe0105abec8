#include "engine/search/pair_list.h"

#include "common/status.h"

namespace ocula::engine {
namespace {

int64_t PositionAmongAll(int64_t query_image, int64_t train_image) {
  return train_image * (train_image - 1) / 2 + query_image;
}

}  // namespace

absl::StatusOr<PairList> PairList::Open(const MatchPairsOptions& options, const TrainSet& train) {
  if (options.start < 0) return Invalid("start is ", options.start, "; it must be at least 0");
  PairList list(options, *train.layout);
  if (options.pairs) {
    list.next_ = options.start;
    for (size_t i = list.next_; i < options.pairs->size(); ++i) {
      for (const int image : {(*options.pairs)[i].query_image, (*options.pairs)[i].train_image}) {
        if (train.layout->ExtentOf(image)) continue;
        return absl::NotFoundError(absl::StrCat("pairs[", i, "] names image ", image, ", which ",
                                                train.name, " does not have"));
      }
    }
    return list;
  }
  const std::vector<int>& images = list.images_ = train.layout->images();
  const auto is_done = [&](size_t query, size_t other) {
    return PositionAmongAll(images[query], images[other]) < options.start;
  };
  while (list.train_ < images.size() && is_done(list.train_ - 1, list.train_)) ++list.train_;
  while (list.train_ < images.size() && is_done(list.next_, list.train_)) ++list.next_;
  return list;
}

PairList PairList::WithOuter(int query_rows, std::vector<int> images, const Layout& layout) {
  PairList list({}, layout);
  list.images_ = std::move(images);
  list.outer_rows_ = query_rows;
  return list;
}

std::optional<PlacedPair> PairList::Peek() const {
  if (outer_rows_) {
    if (next_ >= images_.size()) return std::nullopt;
    return PlacedPair{static_cast<int64_t>(next_),
                      {kOuter, images_[next_]},
                      {0, *outer_rows_},
                      layout_->ExtentOf(images_[next_]).value_or(Extent{})};
  }
  if (listed_ != nullptr ? next_ >= listed_->size() : train_ >= images_.size()) return std::nullopt;
  const ImagePair pair =
      listed_ != nullptr ? (*listed_)[next_] : ImagePair{images_[next_], images_[train_]};
  return PlacedPair{listed_ != nullptr ? static_cast<int64_t>(next_)
                                       : PositionAmongAll(pair.query_image, pair.train_image),
                    pair, layout_->ExtentOf(pair.query_image).value_or(Extent{}),
                    layout_->ExtentOf(pair.train_image).value_or(Extent{})};
}

void PairList::Advance() {
  if (++next_ < train_ || listed_ != nullptr || outer_rows_) return;
  next_ = 0;
  ++train_;
}

}  // namespace ocula::engine
