#include "engine/ops/morphology/steps.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <map>
#include <tuple>
#include <utility>

#include "engine/core/arithmetic.h"

namespace ocula::engine::morphology {
namespace {

// The starts of as few spans as cover `length`. The last overlaps the one before it.
std::vector<int> Cover(int length, int span) {
  std::vector<int> starts;
  for (int start = 0; start + span < length; start += span) starts.push_back(start);
  starts.push_back(length - span);
  return starts;
}

// The step that makes a level of `wider` spans from one of `span`.
ProbeStep Widen(Size span, Size wider, const Rect& bounds) {
  ProbeStep step{.extra = {bounds.width - wider.width, bounds.height - wider.height}};
  for (const int y : Cover(wider.height, span.height)) {
    for (const int x : Cover(wider.width, span.width)) step.probes.push_back({x, y});
  }
  return step;
}

// The next span on the way to `length`, in the fewest steps and then with the fewest probes.
int NextSpan(int span, int length, int radix) {
  const auto steps_with = [&](int factor) {
    int steps = 0;
    for (int64_t reached = span; reached < length; reached *= factor) ++steps;
    return steps;
  };
  int factor = 2;
  while (steps_with(factor) > steps_with(radix)) ++factor;
  return std::min(span * factor, length);
}

std::vector<ProbeStep> RectangleSteps(const Rect& bounds, const StepCosts& costs) {
  const auto [left, top, width, height] = bounds;
  const bool is_small =
      std::max(width, height) <= costs.radix && width * height <= width + height + costs.step;
  Size span = {1, 1};
  std::vector<ProbeStep> steps;
  while (steps.empty() || span != Size{width, height}) {
    Size wider = {NextSpan(span.width, width, costs.radix), span.height};
    if (is_small || span.width == width) wider.height = NextSpan(span.height, height, costs.radix);
    steps.push_back(Widen(std::exchange(span, wider), wider, bounds));
  }
  steps.back().collects = true;
  return steps;
}

// The cheapest ascending list of spans, among the powers of two. The first is 1, and each run is
// covered with the widest that fits in it.
std::vector<int> ChooseSpans(const std::vector<ElementRun>& runs, int step_cost) {
  std::map<int, int64_t> runs_of_length;
  for (const ElementRun& run : runs) ++runs_of_length[run.length()];
  const auto cost_to_collect = [&](int span, int next_span) {
    int64_t probes = 0;
    for (const auto& [length, count] : runs_of_length) {
      if (length >= span && length < next_span) probes += count * DivideUp(length, span);
    }
    return probes > 0 ? probes + step_cost : 0;
  };

  // The best way to go on from each span, found from the widest down.
  struct Choice {
    int64_t cost;
    std::vector<int> spans;
  };
  std::map<int, Choice> best_from;
  const auto longest = static_cast<unsigned>(runs_of_length.rbegin()->first);
  for (auto span = static_cast<int>(std::bit_floor(longest)); span > 0; span /= 2) {
    Choice best{cost_to_collect(span, std::numeric_limits<int>::max()), {}};
    for (const auto& [next, rest] : best_from) {
      const int64_t cost = cost_to_collect(span, next) + step_cost + next / span + rest.cost;
      if (cost < best.cost) best = {cost, rest.spans};
    }
    best.spans.insert(best.spans.begin(), span);
    best_from[span] = std::move(best);
  }
  return best_from[1].spans;
}

Steps StepsAlongRows(const std::vector<ElementRun>& runs, const StepCosts& costs) {
  const Rect bounds = BoundsOf(runs);
  return {bounds,
          FillsBounds(runs) ? RectangleSteps(bounds, costs) : RunSteps(runs, bounds, costs.step)};
}

Steps Transposed(Steps steps) {
  std::swap(steps.bounds.x, steps.bounds.y);
  std::swap(steps.bounds.width, steps.bounds.height);
  for (ProbeStep& step : steps.list) {
    std::swap(step.extra.width, step.extra.height);
    for (Point& probe : step.probes) std::swap(probe.x, probe.y);
  }
  return steps;
}

// Takes out every stack of equal runs that is much taller than wide. Returns their cells as the
// runs of the transposed element.
std::vector<ElementRun> TakeColumns(std::vector<ElementRun>& runs) {
  std::vector<ElementRun> stacked = std::exchange(runs, {});
  std::ranges::sort(stacked, {},
                    [](const ElementRun& run) { return std::tuple(run.left, run.right, run.y); });
  const auto ends_stack = [](const ElementRun& run, const ElementRun& next) {
    return next != ElementRun{run.y + 1, run.left, run.right};
  };
  std::vector<ElementRun> columns;
  for (auto top = stacked.begin(), end = top; top != stacked.end(); top = end) {
    end = std::adjacent_find(top, stacked.end(), ends_stack);
    if (end != stacked.end()) ++end;
    const int height = Narrow(end - top);
    if (height > 2 * top->length()) {
      for (int x = top->left; x < top->right; ++x) columns.push_back({x, top->y, top->y + height});
    } else {
      runs.insert(runs.end(), top, end);
    }
  }
  std::ranges::sort(runs);
  std::ranges::sort(columns);
  return columns;
}

int64_t CostOf(const std::vector<Steps>& parts, const StepCosts& costs) {
  int64_t cost = 0;
  for (const Steps& part : parts) {
    cost += costs.part;
    for (const ProbeStep& step : part.list) cost += costs.step + std::ssize(step.probes);
  }
  return cost;
}

}  // namespace

std::vector<ProbeStep> RunSteps(const std::vector<ElementRun>& runs, const Rect& bounds,
                                int step_cost) {
  const std::vector<int> spans = ChooseSpans(runs, step_cost);
  std::vector<ProbeStep> steps;
  for (size_t level = 0; level < spans.size(); ++level) {
    const bool is_last = level + 1 == spans.size();
    ProbeStep collect{.collects = true};
    for (const ElementRun& run : runs) {
      if (run.length() < spans[level] || (!is_last && run.length() >= spans[level + 1])) continue;
      for (const int x : Cover(run.length(), spans[level]))
        collect.probes.push_back({run.left - bounds.x + x, run.y - bounds.y});
    }
    if (!collect.probes.empty()) steps.push_back(std::move(collect));
    if (!is_last) steps.push_back(Widen({spans[level], 1}, {spans[level + 1], 1}, bounds));
  }
  return steps;
}

std::vector<Steps> SplitIntoSteps(std::vector<ElementRun> runs, const StepCosts& costs) {
  std::vector<Steps> whole = {StepsAlongRows(runs, costs)};
  if (FillsBounds(runs)) return whole;
  const std::vector<ElementRun> columns = TakeColumns(runs);
  if (columns.empty()) return whole;
  std::vector<Steps> parts = {Transposed(StepsAlongRows(columns, costs))};
  if (!runs.empty()) parts.push_back(StepsAlongRows(runs, costs));
  return std::move(CostOf(parts, costs) < CostOf(whole, costs) ? parts : whole);
}

}  // namespace ocula::engine::morphology
