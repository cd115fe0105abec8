#include "engine/ops/integral/step.h"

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

absl::StatusOr<Values> PlanRectangleValues(const IntegralOptions& options, PlanBuilder& plan,
                                           std::span<const Value> values) {
  const DeviceTensor& image = values[0].tensor();
  OCULA_ASSIGN_OR_RETURN(const RectangleStatistics statistics,
                         PlanRectangles(plan, image, values[1].tensor(), options));
  if (const std::optional<Tensor>& rectangles = values[1].host) {
    OCULA_RETURN_IF_ERROR(CheckEachHoldsAPixel(
        *rectangles, options.region.value_or(Rect{0, 0, image.width(), image.height()})));
  }
  return Values{statistics.sum, statistics.mean, statistics.variance};
}

absl::StatusOr<Values> PlanTableValues(const IntegralOptions& options, PlanBuilder& plan,
                                       std::span<const Value> values) {
  OCULA_ASSIGN_OR_RETURN(const IntegralTables tables,
                         PlanIntegral(plan, values[0].tensor(), options));
  Values results;
  for (const auto& table : {tables.sum, tables.squared_sum, tables.tilted_sum}) {
    if (table) results.emplace_back(*table);
  }
  return results;
}

}  // namespace

Step IntegralStep(Operand image, std::optional<Operand> rectangles,
                  const IntegralOptions& options) {
  if (rectangles) {
    return {{std::move(image), *std::move(rectangles)},
            {{"sum"}, {"mean"}, {"variance"}},
            std::bind_front(PlanRectangleValues, options)};
  }
  Step step{.operands = {std::move(image)}, .plan = std::bind_front(PlanTableValues, options)};
  if (options.sum) step.results.push_back({"sum"});
  if (options.squared) step.results.push_back({"squared_sum"});
  if (options.tilted) step.results.push_back({"tilted_sum"});
  return step;
}

}  // namespace ocula::engine
