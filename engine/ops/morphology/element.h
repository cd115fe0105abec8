// Structuring elements as lists of horizontal runs, which is what their cost depends on.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "ocula/morphology_options.h"

namespace ocula::engine {

// The cells (left, y) to (right - 1, y), relative to the anchor.
struct Run {
  int y = 0;
  int left = 0;
  int right = 0;
  bool operator==(const Run&) const = default;
};

struct Element {
  // Top to bottom, then left to right. There is at least one.
  std::vector<Run> runs;
  // Whether every cell of the caller's mask or shape is set.
  bool is_rectangle = false;
};

// Validates `element`, naming it options.element.
absl::StatusOr<Element> ResolveElement(const StructuringElement& element);

}  // namespace ocula::engine
