#include "common/parallel_for.h"

#include <algorithm>
#include <thread>
#include <vector>

#include "tests/support/support.h"

namespace ocula::test {
namespace {

TEST(ParallelFor, RunsEachPieceOnceBeforeItReturns) {
  std::vector<std::jthread> callers(6);
  for (size_t workers = 0; workers < callers.size(); ++workers) {
    callers[workers] = std::jthread([workers] {
      for (size_t count = 0; count < 200; ++count) {
        std::vector<int> runs(count);
        ParallelFor(count, workers, [&runs](size_t index) {
          std::this_thread::yield();
          ++runs.at(index);
        });
        EXPECT_EQ(std::ranges::count(runs, 1), count);
      }
    });
  }
}

}  // namespace
}  // namespace ocula::test
