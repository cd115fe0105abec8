// A match between two tensors, as a step that never leaves the device.
#pragma once

#include "engine/ops/match/matches.h"
#include "engine/pipeline/step.h"

namespace ocula::engine::match {

// Whether the options are some that the device can finish. The rest need engine/search.
bool FinishesOnDevice(const MatchOptions& options);

// For such options. Validates everything.
absl::StatusOr<Matches> PlanMatch(PlanBuilder& plan, DeviceTensor query, DeviceTensor train,
                                  const MatchOptions& options);

// Its results are `query`, `image`, `row` and `distance`.
Step MatchStep(Operand query, Operand train, const MatchOptions& options);

std::vector<KnownAnswer> KnownAnswers();

}  // namespace ocula::engine::match
