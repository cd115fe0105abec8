#include "engine/ops/cascade/grouping.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>

namespace ocula::engine::cascade {
namespace {

// How far apart the edges of similar boxes may be.
int Tolerance(const Rect& a, const Rect& b) {
  return (std::min(a.width, b.width) + std::min(a.height, b.height)) / 10;
}

// The corners at which a box of `other`'s size is similar to `box`. It may be empty.
Rect SimilarCorners(const Rect& box, const Rect& other) {
  const int tolerance = Tolerance(box, other);
  const int wider = other.width - box.width;
  const int higher = other.height - box.height;
  return {box.x - tolerance - std::min(wider, 0), box.y - tolerance - std::min(higher, 0),
          2 * tolerance + 1 - std::abs(wider), 2 * tolerance + 1 - std::abs(higher)};
}

bool Overlap(const Rect& a, const Rect& b) {
  return std::max(a.x, b.x) < std::min(a.x + a.width, b.x + b.width) &&
         std::max(a.y, b.y) < std::min(a.y + a.height, b.y + b.height);
}

Rect CornerOf(const Rect& box) { return {box.x, box.y, 1, 1}; }

Rect Hull(const Rect& a, const Rect& b) {
  const int x = std::min(a.x, b.x);
  const int y = std::min(a.y, b.y);
  return {x, y, std::max(a.x + a.width, b.x + b.width) - x,
          std::max(a.y + a.height, b.y + b.height) - y};
}

// Sorts boxes into cells: those of one size whose corners share a square so small that they are all
// similar. Only neighbouring cells of like sizes then need comparing.
class Chains {
 public:
  explicit Chains(const std::vector<Rect>& candidates) {
    boxes_.reserve(candidates.size());
    for (const Rect& box : candidates) boxes_.push_back({KeyOf(box, box.x, box.y), box});
    std::ranges::sort(boxes_, {}, &KeyedBox::key);
    for (auto first = boxes_.begin(), end = first; first != boxes_.end(); first = end) {
      Rect corners = CornerOf(first->box);
      for (; end != boxes_.end() && end->key == first->key; ++end)
        corners = Hull(corners, CornerOf(end->box));
      if (sizes_.empty() || sizes_.back().width != first->box.width ||
          sizes_.back().height != first->box.height) {
        sizes_.push_back(first->box);
      }
      cells_.push_back({first->key, {first, end}, corners, sizes_.size() - 1, cells_.size()});
    }
    for (size_t cell = 0; cell < cells_.size(); ++cell) JoinNeighbours(cell);
  }

  std::vector<BoxGroup> Groups(int min_neighbors) {
    struct Sums {
      int64_t x = 0, y = 0, width = 0, height = 0;
      int members = 0;
    };
    std::vector<Sums> chains(cells_.size());
    for (size_t cell = 0; cell < cells_.size(); ++cell) {
      Sums& sums = chains[RootOf(cell)];
      for (const auto& [key, box] : cells_[cell].boxes) {
        sums = {sums.x + box.x, sums.y + box.y, sums.width + box.width, sums.height + box.height,
                sums.members + 1};
      }
    }
    std::vector<BoxGroup> groups;
    for (const Sums& sums : chains) {
      if (sums.members <= min_neighbors) continue;
      // OpenCV's arithmetic, which decides the halves.
      const auto mean = [share = 1 / static_cast<float>(sums.members)](int64_t sum) {
        return static_cast<int>(std::lrint(static_cast<float>(sum) * share));
      };
      groups.push_back(
          {{mean(sums.x), mean(sums.y), mean(sums.width), mean(sums.height)}, sums.members});
    }
    return groups;
  }

 private:
  using Key = std::array<int, 4>;  // Width, height, and the square's row and column.

  struct KeyedBox {
    Key key;
    Rect box;
  };

  struct Cell {
    Key key;
    std::span<const KeyedBox> boxes;
    Rect corners;   // Holds its boxes' corners.
    size_t size;    // In sizes_.
    size_t parent;  // A cell of its chain, or itself for the chain's root.
  };

  static Key KeyOf(const Rect& size, int x, int y) {
    const int side = Tolerance(size, size) + 1;
    return {size.width, size.height, y / side, x / side};
  }

  static bool HaveSimilarBoxes(const Cell& a, const Cell& b) {
    return std::ranges::any_of(a.boxes, [&b](const KeyedBox& own) {
      const Rect similar = SimilarCorners(own.box, b.boxes[0].box);
      return Overlap(similar, b.corners) && std::ranges::any_of(b.boxes, [&](const auto& other) {
               return Overlap(similar, CornerOf(other.box));
             });
    });
  }

  size_t RootOf(size_t cell) {
    while (cells_[cell].parent != cell)
      cell = cells_[cell].parent = cells_[cells_[cell].parent].parent;
    return cell;
  }

  // With those of its own size and of later ones.
  void JoinNeighbours(size_t index) {
    const Cell& cell = cells_[index];
    const Rect& own = sizes_[cell.size];
    const int tolerance = Tolerance(own, own);
    const auto [x, y, width, height] = cell.corners;
    for (const Rect& size : std::span(sizes_).subspan(cell.size)) {
      if (size.width > own.width + 2 * tolerance) break;
      const Key last = KeyOf(size, x + width - 1 + tolerance, y + height - 1 + tolerance);
      for (Key first = KeyOf(size, x - tolerance, y - tolerance); first[2] <= last[2]; ++first[2]) {
        const Key row_last = {last[0], last[1], first[2], last[3]};
        for (size_t other =
                 std::ranges::lower_bound(cells_, first, {}, &Cell::key) - cells_.begin();
             other < cells_.size() && cells_[other].key <= row_last; ++other) {
          if (RootOf(other) != RootOf(index) && HaveSimilarBoxes(cell, cells_[other]))
            cells_[RootOf(other)].parent = RootOf(index);
        }
      }
    }
  }

  std::vector<KeyedBox> boxes_;
  std::vector<Cell> cells_;
  std::vector<Rect> sizes_;  // A box of each, in order.
};

std::vector<BoxGroup> WithoutOvershadowed(std::vector<BoxGroup> groups) {
  const auto left_of = [](const BoxGroup& group) { return group.box.x; };
  std::ranges::sort(groups, {}, left_of);
  std::vector<bool> is_overshadowed(groups.size());
  for (const BoxGroup& outer : groups) {
    const int margin_x = (outer.box.width + 2) / 5;
    const int margin_y = (outer.box.height + 2) / 5;
    const Rect shadow = {outer.box.x - margin_x, outer.box.y - margin_y,
                         outer.box.width + 2 * margin_x, outer.box.height + 2 * margin_y};
    for (auto inner = std::ranges::lower_bound(groups, shadow.x, {}, left_of);
         inner != groups.end() && inner->box.x < shadow.x + shadow.width; ++inner) {
      if (&*inner != &outer && inner->members < std::max(outer.members, 3) &&
          Hull(shadow, inner->box) == shadow) {
        is_overshadowed[inner - groups.begin()] = true;
      }
    }
  }
  std::vector<BoxGroup> kept;
  for (size_t i = 0; i < groups.size(); ++i) {
    if (!is_overshadowed[i]) kept.push_back(groups[i]);
  }
  return kept;
}

}  // namespace

std::vector<BoxGroup> GroupBoxes(const std::vector<Rect>& candidates, int min_neighbors) {
  if (min_neighbors > 0) return WithoutOvershadowed(Chains(candidates).Groups(min_neighbors));
  std::vector<BoxGroup> groups;
  groups.reserve(candidates.size());
  for (const Rect& box : candidates) groups.push_back({box, 1});
  return groups;
}

}  // namespace ocula::engine::cascade
