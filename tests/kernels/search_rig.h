// Runs whole searches on the shared rig.
#pragma once

#include <vector>

#include "engine/search/match.h"
#include "tests/kernels/rig.h"
#include "tests/reference/match.h"

namespace ocula::test {

// Rig::variants(), and matrix units or their twin.
std::vector<engine::DeviceTraits> MatchVariants();

engine::JobRunner RunnerFor(const engine::DeviceTraits& traits, const engine::Limits& limits = {});

// Images as a collection has them: cached within a budget, and read only when they are loaded.
struct CachedImages {
  CachedImages(const std::vector<Tensor>& images, int64_t budget_bytes);

  engine::SegmentCache cache;
  engine::TrainSet train;
  int64_t rows_read = 0;
};

testing::AssertionResult SameMatches(const engine::MatchList& actual,
                                     const std::vector<reference::Match>& expected, Norm norm);

}  // namespace ocula::test
