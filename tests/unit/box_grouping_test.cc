#include "engine/ops/cascade/grouping.h"
#include "tests/reference/cascade.h"
#include "tests/support/support.h"

namespace ocula::test {
namespace {

using engine::cascade::BoxGroup;
using engine::cascade::GroupBoxes;

TEST(BoxGrouping, EqualsComparingEveryPair) {
  Random random(1);
  size_t groups = 0;
  for (int i = 0; i < 400; ++i) {
    const int spread = random.Pick({10, 40, 200});
    const int least = random.Pick({3, 15, 60});
    const int most = least + random.Pick({0, 4, 40});
    std::vector<Rect> candidates(random.Between(0, 200));
    for (Rect& box : candidates) {
      const int side = random.Between(least, most);
      box = {random.Between(0, spread), random.Between(0, spread), side,
             side + random.Between(0, i % 3 * 4)};
    }
    const int min_neighbors = random.Between(1, 4);
    std::vector<BoxGroup> expected;
    for (const auto& [box, members] : reference::GroupRectangles(candidates, min_neighbors))
      expected.push_back({box, members});
    ASSERT_TRUE(std::ranges::is_permutation(GroupBoxes(candidates, min_neighbors), expected)) << i;
    groups += expected.size();
  }
  EXPECT_GT(groups, 1000);
}

// Comparing every pair would take hours.
TEST(BoxGrouping, AMillionCandidatesChainIntoOne) {
  std::vector<Rect> candidates;
  for (int y = 0; y <= 1000; ++y) {
    for (int x = 0; x <= 1000; ++x) candidates.push_back({x, y, 24, 24});
  }
  EXPECT_THAT(GroupBoxes(candidates, 3),
              testing::ElementsAre(BoxGroup{{500, 500, 24, 24}, 1001 * 1001}));
}

}  // namespace
}  // namespace ocula::test
