// Structuring elements as lists of horizontal runs, which is what their cost depends on.
#pragma once

#include <compare>
#include <vector>

#include "absl/status/statusor.h"
#include "ocula/morphology_options.h"

namespace ocula::engine::morphology {

// The cells (left, y) to (right - 1, y), relative to the anchor.
struct ElementRun {
  int y = 0;
  int left = 0;
  int right = 0;

  int length() const { return right - left; }
  auto operator<=>(const ElementRun&) const = default;
};

struct Element {
  // Top to bottom, then left to right, and none touches the next.
  std::vector<ElementRun> runs;
  // Whether every cell of the caller's mask or shape is set.
  bool is_rectangle = false;
};

// The cells of 1 and of -1. Either may have none.
struct HitMissElement {
  Element foreground;
  Element background;
};

// These validate `element`, naming it options.element. The first wants at least one cell.
absl::StatusOr<Element> ResolveElement(const StructuringElement& element);
absl::StatusOr<HitMissElement> ResolveHitMissElement(const StructuringElement& element);

// The smallest rectangle that holds an Element's runs. There must be one.
Rect BoundsOf(const std::vector<ElementRun>& runs);
// Whether they cover all of it.
bool FillsBounds(const std::vector<ElementRun>& runs);

}  // namespace ocula::engine::morphology
