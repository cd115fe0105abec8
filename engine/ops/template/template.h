// Template matching of tensors that are on the device. proto/ocula/v1/template.proto defines the
// results. `template` is a keyword, so the template is called the pattern.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/ops/template/kernels.h"

namespace ocula::engine::templates {

struct TemplateMatch {
  DeviceTensor scores;
  std::vector<DeviceTensor> peaks;  // If asked for: boxes, positions, scores and any poses.
  // Small tensors for CheckFindings(), without whose approval the rest means nothing.
  std::vector<DeviceTensor> for_host;
};

// Validates everything but the pixels' values.
absl::StatusOr<TemplateMatch> PlanTemplateMatch(PlanBuilder& plan, Inputs inputs,
                                                const TemplateOptions& options);

// Reports what was wrong with the pixels.
absl::Status CheckFindings(std::span<const Tensor> for_host, const TemplateOptions& options,
                           std::vector<std::string>& warnings);

}  // namespace ocula::engine::templates
