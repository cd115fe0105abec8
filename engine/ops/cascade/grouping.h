#pragma once

#include <vector>

#include "ocula/geometry.h"

namespace ocula::engine::cascade {

struct BoxGroup {
  Rect box;
  int members = 0;

  bool operator==(const BoxGroup&) const = default;
};

// OpenCV's groupRectangles with its default tolerance, in no particular order, and in time that
// grows with the number of candidates rather than its square. No coordinate may be negative.
//
// Two candidates are similar if no edge of one is further from the other's than a tenth of their
// lesser width plus their lesser height. Chains of similar ones make a group, whose box is their
// mean. A group needs more than `min_neighbors` members, and must not be overshadowed: lie inside
// another's box, widened by a fifth on each side, while it has under 3 members or fewer than that.
// With `min_neighbors` 0, every candidate is a group.
std::vector<BoxGroup> GroupBoxes(const std::vector<Rect>& candidates, int min_neighbors);

}  // namespace ocula::engine::cascade
