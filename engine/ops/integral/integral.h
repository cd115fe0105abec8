// Integral images, and the statistics of rectangles, of tensors that are on the device.
// proto/ocula/v1/integral.proto defines the results.
#pragma once

#include <optional>

#include "absl/status/statusor.h"
#include "engine/core/plan_builder.h"
#include "ocula/integral_options.h"

namespace ocula::engine::integral {

inline constexpr int64_t kMaxRectangles = 10'000'000;

// The tables that the options ask for.
struct IntegralTables {
  std::optional<DeviceTensor> sum;
  std::optional<DeviceTensor> squared_sum;
  std::optional<DeviceTensor> tilted_sum;
};

// For options without rectangles. Validates everything.
absl::StatusOr<IntegralTables> PlanIntegral(PlanBuilder& plan, const DeviceTensor& image,
                                            const IntegralOptions& options);

struct RectangleStatistics {
  DeviceTensor sum;
  DeviceTensor mean;
  DeviceTensor variance;
};

// `rectangles` stands in for options.rectangles, which is not read. Validates everything but the
// rectangles' values, which an earlier launch may compute: one that holds no pixel gets a sum of 0,
// and NaN for its mean and variance.
absl::StatusOr<RectangleStatistics> PlanRectangles(PlanBuilder& plan, const DeviceTensor& image,
                                                   const DeviceTensor& rectangles,
                                                   const IntegralOptions& options);

}  // namespace ocula::engine::integral
