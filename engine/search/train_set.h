#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/search/layout.h"
#include "engine/search/segment_cache.h"
#include "ocula/tensor.h"

namespace ocula::engine {

// The images that a search looks among: a request's own, or a snapshot of a collection. For one
// thread.
struct TrainSet {
  // Rows of the type, as one tensor.
  absl::StatusOr<Tensor> Read(const std::vector<Piece>& pieces, ElementType type) const;

  // For errors, such as "train[2]".
  std::string name;
  // [rows, length] of what is named, in a type that holds every image's values. It means nothing
  // if the layout has no rows.
  TensorSpec spec;
  bool has_mixed_types = false;
  // Whether every image is uint8, or is accepted by AsBytes().
  bool is_byte_valued = false;
  std::shared_ptr<const Layout> layout;
  // Gives rows of a type that the spec's holds.
  std::function<absl::StatusOr<Tensor>(const Piece&)> read_piece;
  // Set if the images have keypoints. It gives all of one's.
  std::function<absl::StatusOr<Tensor>(int image)> read_keypoints;
  // Where the segments stay between searches, or null if each search uploads them.
  SegmentCache* cache = nullptr;
};

// The most rows in a segment, so that several fit in `bytes` of device memory.
int MaxSegmentRows(const TensorSpec& spec, int64_t bytes);

// Checks that the images agree with each other. Its segments suit `workspace_bytes`.
absl::StatusOr<TrainSet> InlineTrainSet(std::vector<Tensor> images, int64_t workspace_bytes);

}  // namespace ocula::engine
