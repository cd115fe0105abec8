#pragma once

#include "engine/pipeline/step.h"
#include "ocula/template_options.h"

namespace ocula::engine::templates {

// Its result is the map, `scores`. For peaks they are `boxes`, `positions` and `scores`, which are
// counted, and the map is the by-product `map`. `mask` may be empty.
Step TemplateStep(Operand image, Operand pattern, Operand mask, const TemplateOptions& options);

std::vector<KnownAnswer> KnownAnswers();

}  // namespace ocula::engine::templates
