// Every window's sum of squares, and its mean if the method centres, as in
// kernels/template/spreads.cl.
#pragma once

#include "engine/ops/template/kernels.h"

namespace ocula::engine::templates {

struct WindowSpreads {
  Address means;  // Only if the method centres.
  Address squares;
  Spreads layout;
};

WindowSpreads PlanSpreads(PlanBuilder& plan, const Inputs& band, bool centres);

}  // namespace ocula::engine::templates
