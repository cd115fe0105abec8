#include "engine/ops/track/follow.h"

#include <algorithm>

#include "engine/core/arithmetic.h"
#include "engine/core/checks.h"
#include "engine/ops/table/table.h"

namespace ocula::engine::track {
namespace {

constexpr int64_t kStripPoints = 16;
constexpr int64_t kMostStoredFloats = 16 << 20;
// For each pixel of a window on one level. Few points take all their steps.
constexpr double kWorkPerMeasure = 40;
constexpr double kWorkPerStep = 5;

// Three for each pixel of a window's bands, of which a group takes one for each work-item at a
// time.
int64_t StoredFloats(const PlanBuilder& plan, Size window) {
  if (UsesStrips(plan)) return 3 * RoundUp(window.width, kWidestLanes) * window.height;
  return 3 * RoundUp(window.width * DivideUp(window.height, kBandRows), kGroupSize) * kBandRows;
}

Followed NewResults(PlanBuilder& plan, const DeviceTensor& points) {
  return {plan.NewTensor({ElementType::kFloat32, {points.height(), 2}}, points.count),
          plan.NewTensor({ElementType::kUint8, {points.height()}}, points.count),
          plan.NewTensor({ElementType::kFloat32, {points.height()}}, points.count)};
}

// Limits that are beyond float32 are as good as its largest.
float Limit(double value) { return static_cast<float>(std::min(value, 1e18)); }

void Follow(PlanBuilder& plan, const Search& search, const TrackOptions& options,
            const Followed& results, Address kept = {}, const corners::Allowed& allowed = {}) {
  const PyramidLayout layout(search.frame, options);
  const auto [width, height] = options.win_size;
  const int64_t window_floats = StoredFloats(plan, options.win_size);
  const int64_t count = search.points.height();
  const int64_t workers = std::min(DivideUp(count, UsesStrips(plan) ? kStripPoints : 1),
                                   kMostStoredFloats / window_floats);
  const FollowTask task{
      .at = {.first = search.first.address,
             .second = search.second.address,
             .levels = plan.Constant(layout.levels),
             .points = search.points.address,
             .count = search.points.count,
             .guesses = search.guesses ? search.guesses->address : Address(),
             .windows = plan.NewTensor({ElementType::kFloat32, {workers * window_floats}}).address,
             .moved = results.points.address,
             .found = results.found.address,
             .errors = results.errors.address,
             .kept = kept,
             .mask = allowed.mask_address()},
      .capacity = Narrow(count),
      .workers = Narrow(workers),
      .point_pitch = search.points.pitch(),
      .guess_pitch = search.guesses ? search.guesses->pitch() : 0,
      .mask_pitch = allowed.mask_pitch(),
      .avoids_mask = allowed.avoids_mask ? 1 : 0,
      .levels = Narrow(std::ssize(layout.levels)),
      .window_width = width,
      .window_height = height,
      .window_floats = Narrow(window_floats),
      .max_steps = options.iterations,
      .min_step = Limit(options.epsilon),
      .min_eigenvalue = Limit(options.min_eigenvalue),
      .max_return = options.back_check ? Limit(*options.back_check) : -1,
      .error_is_eigenvalue = options.eigenvalue_error ? 1 : 0};
  plan.AddLaunch(Kernel(plan, "track_follow", search.ignores_brightness), task, workers);
  plan.AddWork((kWorkPerMeasure + kWorkPerStep * options.iterations) * width * height *
               task.levels * task.capacity * (options.back_check ? 2 : 1));
}

}  // namespace

absl::Status CheckStreamOptions(const CornerOptions& corners, const TrackOptions& tracking) {
  OCULA_RETURN_IF_ERROR(CheckRanges(corners, "corners."));
  if (corners.max_corners == 0)
    return Invalid("corners.max_corners is 0; here it must be at least 1");
  return CheckRanges(tracking, "tracking.");
}

Followed PlanFollowing(PlanBuilder& plan, const Search& search, const TrackOptions& options) {
  Followed results = NewResults(plan, search.points);
  Follow(plan, search, options, results);
  return results;
}

Survivors PlanSurvivors(PlanBuilder& plan, const Search& search, const corners::Allowed& allowed,
                        const TrackOptions& options) {
  const Followed results = NewResults(plan, search.points);
  const DeviceTensor kept =
      plan.NewTensor({ElementType::kInt32, {search.points.height()}}, search.points.count);
  Follow(plan, search, options, results, kept.address, allowed);
  return {table::PlanCompactions(plan, {kept})[0], results.points};
}

}  // namespace ocula::engine::track
