// How an element of any size becomes a few steps of few probes each.
//
// A step takes the least key of a level at a list of offsets, its probes. The first level is the
// image. A step either makes the next level, whose keys are the minima of a wider or taller span of
// pixels, or collects into the result the runs that this level covers. A run then costs a few
// probes however long it is, and a rectangle a few for each digit of its sides. Tall, thin parts of
// an element, such as the stem of a cross, have steps of their own, which take runs down the
// columns.
#pragma once

#include <vector>

#include "engine/ops/morphology/element.h"

namespace ocula::engine::morphology {

struct ProbeStep {
  // From the top left corner of the part's bounds, in pixels.
  std::vector<Point> probes;
  bool collects = false;
  // How much wider and taller than the result the step's target must be.
  Size extra;
};

// Those of one part of an element.
struct Steps {
  // Of the part's cells, relative to the anchor.
  Rect bounds;
  // The last one collects.
  std::vector<ProbeStep> list;
};

// What suits a family of kernels.
struct StepCosts {
  // The prices of a step, and of starting from the image, counted in probes.
  int step = 0;
  int part = 0;
  // The most probes with which a rectangle grows in one step.
  int radix = 0;
};

// The steps that take all of `runs` along rows, as one part.
std::vector<ProbeStep> RunSteps(const std::vector<ElementRun>& runs, const Rect& bounds,
                                int step_cost);

// `runs` are ordered as an Element's, and not empty. Each part starts from the image, and all
// collect into one result.
std::vector<Steps> SplitIntoSteps(std::vector<ElementRun> runs, const StepCosts& costs);

}  // namespace ocula::engine::morphology
