#include "tests/kernels/search_rig.h"

namespace ocula::test {

std::vector<engine::DeviceTraits> MatchVariants() {
  std::vector<engine::DeviceTraits> all = Rig::Shared().variants();
  for (engine::DeviceTraits& traits : all) traits.has_matrix_units = traits.compute_units > 1;
  // One compute unit leads to the narrow groups, and no slices.
  all.push_back(Rig::Shared().traits());
  all.back().kernels = engine::DeviceKind::kGpu;
  all.back().compute_units = 1;
  all.back().has_matrix_units = true;
  for (engine::DeviceTraits& traits : all) {
    traits.has_ptx &= Rig::Shared().traits().has_matrix_units;
  }
  // NVIDIA's instructions for bytes, without matrix units.
  if (Rig::Shared().traits().has_ptx) {
    all.push_back(Rig::Shared().traits());
    all.back().has_matrix_units = false;
  }
  return all;
}

engine::JobRunner RunnerFor(const engine::DeviceTraits& traits, const engine::Limits& limits) {
  const auto submit = [traits](const engine::Job& job) {
    job.on_done(std::move(Rig::Shared().RunBatch({job.planner}, traits)[0]));
  };
  return engine::JobRunner({submit, &Rig::Shared().device(), traits, limits});
}

CachedImages::CachedImages(const std::vector<Tensor>& images, int64_t budget_bytes)
    : cache(budget_bytes), train(Must(engine::InlineTrainSet(images, budget_bytes))) {
  train.cache = &cache;
  train.read_piece = [this, read = train.read_piece](const engine::Piece& piece) {
    rows_read += piece.rows;
    return read(piece);
  };
}

testing::AssertionResult SameMatches(const engine::MatchList& actual,
                                     const std::vector<reference::Match>& expected, Norm norm) {
  for (int64_t i = 0; i < std::min(actual.size(), std::ssize(expected)); ++i) {
    const auto got =
        std::tuple(actual.queries[i], actual.images[i], actual.rows[i], actual.distances[i]);
    const auto wanted = std::tuple(expected[i].query, expected[i].image, expected[i].row,
                                   expected[i].Distance(norm));
    if (got == wanted) continue;
    return testing::AssertionFailure() << "match " << i << " is " << testing::PrintToString(got)
                                       << ", not " << testing::PrintToString(wanted);
  }
  if (actual.size() == std::ssize(expected)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << actual.size() << " matches, not " << expected.size();
}

}  // namespace ocula::test
