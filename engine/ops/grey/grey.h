#pragma once

#include "engine/core/job.h"
#include "engine/core/plan_builder.h"
#include "ocula/flow_options.h"

namespace ocula::engine::grey {

// A new [height, width] image of the same type, as from OpenCV's cvtColor. `image` must be a valid
// uint8, uint16 or float32 image of 1, 3 or 4 channels.
DeviceTensor PlanGrey(PlanBuilder& plan, const DeviceTensor& image, ChannelOrder order);

std::vector<KnownAnswer> KnownAnswers();

}  // namespace ocula::engine::grey
