// Making an image and a template comparable, as TemplateOptions.keep_channels describes it.
#pragma once

#include <optional>

#include "engine/ops/template/kernels.h"
#include "engine/pipeline/step.h"

namespace ocula::engine::templates {

struct Comparable {
  Inputs inputs;
  // If set, CheckAlpha() must approve it.
  std::optional<DeviceTensor> survey;
};

// Checks the types and channels. Sizes are left to PlanTemplateMatch().
absl::StatusOr<Comparable> PlanComparable(PlanBuilder& plan, const Value& image,
                                          const Value& pattern, const Value& mask,
                                          const TemplateOptions& options);

absl::Status CheckAlpha(const Tensor& survey);

}  // namespace ocula::engine::templates
