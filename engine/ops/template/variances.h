// Every window's sum of squares, and its mean if the method centres, as in
// kernels/template/variances.cl.
#pragma once

#include "engine/ops/template/kernels.h"

namespace ocula::engine::templates {

struct WindowVariances {
  Address means;  // Only if the method centres.
  Address squares;
  Variances layout;
};

WindowVariances PlanVariances(PlanBuilder& plan, const Inputs& band, bool centres);

}  // namespace ocula::engine::templates
