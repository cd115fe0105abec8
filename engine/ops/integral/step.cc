#include "engine/ops/integral/step.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>

#include "common/status.h"
#include "engine/ops/integral/integral.h"

namespace ocula::engine::integral {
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

// JSON's 0.0, np.loadtxt and Python's own integers all give other types than int32.
absl::StatusOr<Value> AsInt32(PlanBuilder& plan, const Value& rectangles) {
  const TensorSpec& spec = rectangles.spec;
  if (!rectangles.host || spec.type == ElementType::kInt32 || spec.shape != Shape{spec.rows(), 4} ||
      spec.rows() > kMaxRectangles) {
    return rectangles;
  }
  std::vector<int32_t> numbers;
  for (const double value : rectangles.host->ToVector<double>()) {
    if (value != std::trunc(value) || std::abs(value) > std::numeric_limits<int32_t>::max()) {
      return Invalid("options.rectangles[", numbers.size() / 4, "] holds ", value,
                     "; it must hold 32-bit whole numbers");
    }
    numbers.push_back(static_cast<int32_t>(value));
  }
  const Tensor whole = *Tensor::FromVector(spec.shape, std::move(numbers));
  Value value = plan.Upload(whole);
  value.host = whole;
  return value;
}

absl::StatusOr<Values> PlanRectangleValues(const IntegralOptions& options, PlanBuilder& plan,
                                           std::span<const Value> values) {
  const DeviceTensor& image = values[0].tensor();
  OCULA_ASSIGN_OR_RETURN(const Value list, AsInt32(plan, values[1]));
  OCULA_ASSIGN_OR_RETURN(const RectangleStatistics statistics,
                         PlanRectangles(plan, image, list.tensor(), options));
  if (const std::optional<Tensor>& rectangles = list.host) {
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
    rectangles->may_be_counted = true;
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

}  // namespace ocula::engine::integral
