// Integral images.
#pragma once

#include <optional>

#include "absl/status/statusor.h"
#include "engine/core/plan_builder.h"
#include "ocula/integral_options.h"

namespace ocula::engine {

// The tables that the options ask for.
struct IntegralTables {
  std::optional<DeviceTensor> sum;
  std::optional<DeviceTensor> squared_sum;
};

// Validates everything.
absl::StatusOr<IntegralTables> PlanIntegral(PlanBuilder& plan, const DeviceTensor& image,
                                            const IntegralOptions& options);

}  // namespace ocula::engine
