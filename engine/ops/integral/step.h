#pragma once

#include "engine/pipeline/step.h"
#include "ocula/integral_options.h"

namespace ocula::engine::integral {

// Its results are `sum`, `squared_sum` and `tilted_sum`, each if asked for. With `rectangles`,
// which stands in for options.rectangles, they are `sum`, `mean` and `variance` instead.
Step IntegralStep(Operand image, std::optional<Operand> rectangles, const IntegralOptions& options);

std::vector<KnownAnswer> KnownAnswers();

}  // namespace ocula::engine::integral
