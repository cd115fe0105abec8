#pragma once

#include <memory>

#include "engine/ops/cascade/checked_cascade.h"
#include "engine/pipeline/step.h"

namespace ocula::engine::cascade {

// Its results are `boxes` and `neighbors`, both made on the host.
Step DetectStep(Operand image, const std::shared_ptr<const CheckedCascade>& cascade,
                const DetectOptions& options);

std::vector<KnownAnswer> KnownAnswers();

}  // namespace ocula::engine::cascade
