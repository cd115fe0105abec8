// How an element of any size becomes a few steps of few probes each.
//
// A step takes the least key of a level at a list of offsets, its probes. The first level is the
// image. A step either makes the next level, whose keys are the minima of a wider or taller span of
// pixels, or collects into the result the runs that this level covers. A run then costs a few
// probes however long it is, and a rectangle a few for each digit of its sides.
#pragma once

#include <vector>

#include "engine/ops/morphology/element.h"

namespace ocula::engine {

struct Step {
  // From the top left corner of the element's bounds, in pixels.
  std::vector<Point> probes;
  bool collects = false;
  // How much wider and taller than the result the step's target must be.
  Size extra;
};

struct Steps {
  // Of the element's cells, relative to the anchor.
  Rect bounds;
  // The last one collects.
  std::vector<Step> list;
};

// What suits a family of kernels.
struct StepCosts {
  // The price of a step, counted in probes.
  int step = 0;
  // The most probes with which a rectangle grows in one step.
  int radix = 0;
};

// `runs` are ordered as an Element's, and not empty.
Steps SplitIntoSteps(const std::vector<Run>& runs, const StepCosts& costs);

}  // namespace ocula::engine
