#include "common/helpers.h"

#include <algorithm>
#include <thread>
#include <vector>

#include "tests/support/support.h"

namespace ocula::test {
namespace {

TEST(ShareOut, RunsEachPieceOnceBeforeItReturns) {
  std::vector<std::jthread> callers(6);
  for (size_t helpers = 0; helpers < callers.size(); ++helpers) {
    callers[helpers] = std::jthread([helpers] {
      for (size_t count = 0; count < 200; ++count) {
        std::vector<int> runs(count);
        ShareOut(count, helpers, [&runs](size_t index) {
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
