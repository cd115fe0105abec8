// Where a list of images' rows lie. A row's position counts all the rows before it, so positions
// order as (image, row) does, and the kernels need know nothing of images.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace ocula::engine {

struct ImageSize {
  int image = 0;
  int rows = 0;
};

// Some or all of an image's rows.
struct Piece {
  int image = 0;
  int first_row = 0;
  int rows = 0;
};

// Consecutive rows that go to a device together. Immutable, so a device's copy is good for as long
// as any layout has the segment.
class Segment {
 public:
  explicit Segment(std::vector<Piece> pieces);

  const std::vector<Piece>& pieces() const { return pieces_; }
  int rows() const { return starts_.back(); }
  // Where each piece starts, and the last ends.
  const std::vector<int>& starts() const { return starts_; }

 private:
  std::vector<Piece> pieces_;
  std::vector<int> starts_ = {0};
};

// Positions from `first` to before `end`.
struct Extent {
  int first = 0;
  int end = 0;

  int rows() const { return end - first; }
};

// Copies are cheap and share their segments. A change replaces only the segments that it touches,
// and small neighbours, which merge as a binary counter's bits do. So each row is moved to a new
// segment only logarithmically often, and segments stay few.
class Layout {
 public:
  struct Row {
    int image = 0;
    int row = 0;
  };

  // Their indices ascend from above any that is here. An image is split only if it has more than
  // `max_segment_rows`. The rows must number under 2^31 in all.
  void Append(const std::vector<ImageSize>& images, int max_segment_rows);
  // `images` ascend. Those that are not here are ignored.
  void Remove(const std::vector<int>& images, int max_segment_rows);

  const std::vector<std::shared_ptr<const Segment>>& segments() const { return segments_; }
  int rows() const { return starts_.back(); }
  Extent ExtentOfSegment(size_t segment) const { return {starts_[segment], starts_[segment + 1]}; }
  // The segment and the row at a position below rows().
  size_t SegmentAt(int position) const;
  Row RowAt(int position) const;
  // The position of the first row of `image` or any later one.
  int PositionOf(int64_t image) const { return Seek(image).position; }
  std::optional<Extent> ExtentOf(int image) const;
  std::vector<int> images() const;

 private:
  struct Found {
    int position = 0;
    bool exists = false;
  };

  Found Seek(int64_t image) const;
  void Push(std::shared_ptr<const Segment> segment, int max_segment_rows);

  std::vector<std::shared_ptr<const Segment>> segments_;
  std::vector<int> starts_ = {0};
};

}  // namespace ocula::engine
