#pragma once

#include <vector>

#include "engine/ops/match/packed_rows.h"

namespace ocula::engine::match {

// float32 [queries, the runs' rows]. It is infinite where a pair is masked or not finitely far.
DeviceTensor PlanDistances(PlanBuilder& plan, const Metric& metric, const PackedRows& queries,
                           const std::vector<RowRun>& runs);

}  // namespace ocula::engine::match
