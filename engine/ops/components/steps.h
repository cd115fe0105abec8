// Connected components, from proto/ocula/v1/components.proto.
#pragma once

#include <optional>
#include <vector>

#include "engine/pipeline/step.h"
#include "ocula/component_options.h"

namespace ocula::engine::components {

// `image` may be empty.
absl::StatusOr<Step> ComponentsStep(Operand mask, Operand image, const ComponentOptions& options);

// generated: step_declarations components

struct ClearBorderOptions {
  // With 8, pixels that touch at a corner are connected. 4 or 8.
  int connectivity = 8;
};
absl::StatusOr<Step> ClearBorderStep(Operand mask, const ClearBorderOptions& options);

struct FillHolesOptions {
  // Fills only holes of at most this area. At least 1, in pixels.
  std::optional<int> max_area;
  // With 8, zeros that touch at a corner are connected, so a hole can leak there. 4 or 8.
  int connectivity = 4;
};
absl::StatusOr<Step> FillHolesStep(Operand mask, const FillHolesOptions& options);
// end generated

std::vector<KnownAnswer> KnownAnswers();

}  // namespace ocula::engine::components
