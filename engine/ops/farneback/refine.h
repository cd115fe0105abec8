// The half of Farneback's method that compares two frames, from the coarsest layer to the finest.
#pragma once

#include <optional>

#include "engine/core/plan_builder.h"
#include "engine/ops/farneback/pyramid.h"
#include "engine/ops/flow/field.h"
#include "ocula/flow_options.h"
#include "ocula/geometry.h"

namespace ocula::engine::farneback {

// Everything must be valid, and the expansions made with the
// same options from frames of size `frame`. `scale`, if set, holds a float by which they have yet
// to be multiplied.
flow::FlowField PlanRefinement(PlanBuilder& plan, Size frame, const Expansion& first,
                               const Expansion& second,
                               const std::optional<DeviceTensor>& initial_flow, Address scale,
                               const FlowOptions& options, bool with_confidence);

}  // namespace ocula::engine::farneback
