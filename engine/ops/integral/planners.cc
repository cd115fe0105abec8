#include "engine/ops/integral/planners.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "common/status.h"
#include "engine/ops/integral/integral.h"

namespace ocula::engine {
namespace {

bool Overlaps(int first, int length, int size) {
  return std::max(first, 0) < std::min<int64_t>(int64_t{first} + length, size);
}

// `rectangles` is int32 [count, 4].
absl::Status CheckEachHoldsAPixel(const Tensor& rectangles, const Rect& image) {
  for (int64_t i = 0; i < rectangles.spec().rows(); ++i) {
    std::array<int, 4> row{};
    std::memcpy(row.data(), rectangles.row(i), sizeof row);
    const auto [x, y, width, height] = row;
    if (Overlaps(x, width, image.width) && Overlaps(y, height, image.height)) continue;
    return Invalid("options.rectangles[", i, "] is ", width, "x", height, " at (", x, ", ", y,
                   "); it must hold a pixel of the ", image.width, "x", image.height,
                   " image or region");
  }
  return absl::OkStatus();
}

absl::Status PlanJob(PlanBuilder& plan, const Tensor& image, const IntegralOptions& options) {
  const DeviceTensor pixels = plan.Upload(image);
  if (options.rectangles) {
    OCULA_ASSIGN_OR_RETURN(const RectangleStatistics statistics,
                           PlanRectangles(plan, pixels, plan.Upload(*options.rectangles), options));
    plan.Download(statistics.sum);
    plan.Download(statistics.mean);
    plan.Download(statistics.variance);
    return CheckEachHoldsAPixel(
        *options.rectangles, options.region.value_or(Rect{0, 0, pixels.width(), pixels.height()}));
  }
  OCULA_ASSIGN_OR_RETURN(const IntegralTables tables, PlanIntegral(plan, pixels, options));
  for (const auto& table : {tables.sum, tables.squared_sum, tables.tilted_sum}) {
    if (table) plan.Download(*table);
  }
  return absl::OkStatus();
}

}  // namespace

Planner IntegralPlanner(Tensor image, IntegralOptions options) {
  return [image = std::move(image), options = std::move(options)](PlanBuilder& plan) {
    return PlanJob(plan, image, options);
  };
}

}  // namespace ocula::engine
