#include "engine/search/layout.h"

#include <algorithm>
#include <utility>

namespace ocula::engine {
namespace {

// Images without rows count too, or they would pile up in one segment that each change copies.
int64_t WeightOf(const Segment& segment) {
  return std::max<int64_t>(segment.rows(), std::ssize(segment.pieces()));
}

// The last entry that is at most `value`, which passes over empty stretches. Matches come in no
// order, so std::upper_bound's branches would be mispredicted, and cost milliseconds.
size_t Containing(const std::vector<int>& starts, int value) {
  size_t last = 0;
  for (size_t left = starts.size(); left > 1; left -= left / 2)
    last += starts[last + left / 2] <= value ? left / 2 : 0;
  return last;
}

}  // namespace

Segment::Segment(std::vector<Piece> pieces) : pieces_(std::move(pieces)) {
  for (const Piece& piece : pieces_) starts_.push_back(starts_.back() + piece.rows);
}

void Layout::Push(std::shared_ptr<const Segment> segment, int max_segment_rows) {
  while (!segments_.empty()) {
    const int64_t before = WeightOf(*segments_.back()), weight = WeightOf(*segment);
    if (before >= 2 * weight || before + weight > max_segment_rows) break;
    std::vector<Piece> pieces = segments_.back()->pieces();
    pieces.insert(pieces.end(), segment->pieces().begin(), segment->pieces().end());
    segment = std::make_shared<const Segment>(std::move(pieces));
    segments_.pop_back();
    starts_.pop_back();
  }
  starts_.push_back(rows() + segment->rows());
  segments_.push_back(std::move(segment));
}

void Layout::Append(const std::vector<ImageSize>& images, int max_segment_rows) {
  std::vector<Piece> pieces;
  int weight = 0;
  const auto flush = [&] {
    if (pieces.empty()) return;
    Push(std::make_shared<const Segment>(std::exchange(pieces, {})), max_segment_rows);
    weight = 0;
  };
  for (const auto& [image, image_rows] : images) {
    int first_row = 0;
    do {
      const int piece_rows = std::min(image_rows - first_row, max_segment_rows);
      if (weight + std::max(piece_rows, 1) > max_segment_rows) flush();
      pieces.push_back({image, first_row, piece_rows});
      weight += std::max(piece_rows, 1);
      first_row += piece_rows;
    } while (first_row < image_rows);
  }
  flush();
}

void Layout::Remove(const std::vector<int>& images, int max_segment_rows) {
  if (images.empty()) return;
  starts_ = {0};
  for (std::shared_ptr<const Segment>& segment : std::exchange(segments_, {})) {
    const auto first = std::ranges::lower_bound(images, segment->pieces().front().image);
    if (first != images.end() && *first <= segment->pieces().back().image) {
      std::vector<Piece> pieces = segment->pieces();
      std::erase_if(pieces, [&](const Piece& piece) {
        return std::binary_search(first, images.end(), piece.image);
      });
      if (pieces.empty()) continue;
      segment = std::make_shared<const Segment>(std::move(pieces));
    }
    Push(std::move(segment), max_segment_rows);
  }
}

size_t Layout::SegmentAt(int position) const { return Containing(starts_, position); }

Layout::Row Layout::RowAt(int position) const {
  const size_t index = SegmentAt(position);
  const Segment& segment = *segments_[index];
  const int offset = position - starts_[index];
  const size_t piece = Containing(segment.starts(), offset);
  return {segment.pieces()[piece].image,
          segment.pieces()[piece].first_row + offset - segment.starts()[piece]};
}

Layout::Found Layout::Seek(int64_t image) const {
  const auto segment = std::ranges::partition_point(
      segments_, [image](const auto& each) { return each->pieces().back().image < image; });
  if (segment == segments_.end()) return {rows(), false};
  const std::vector<Piece>& pieces = (*segment)->pieces();
  const auto piece = std::ranges::lower_bound(pieces, image, {}, &Piece::image);
  return {starts_[segment - segments_.begin()] + (*segment)->starts()[piece - pieces.begin()],
          piece->image == image};
}

std::optional<Extent> Layout::ExtentOf(int image) const {
  const Found found = Seek(image);
  if (!found.exists) return std::nullopt;
  return Extent{found.position, PositionOf(int64_t{image} + 1)};
}

std::vector<int> Layout::images() const {
  std::vector<int> all;
  for (const auto& segment : segments_) {
    for (const Piece& piece : segment->pieces()) {
      if (piece.first_row == 0) all.push_back(piece.image);
    }
  }
  return all;
}

}  // namespace ocula::engine
