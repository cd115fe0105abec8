#include "engine/search/layout.h"

#include <map>
#include <set>

#include "engine/search/pair_list.h"
#include "tests/support/support.h"

namespace ocula::test {
namespace {

using engine::Layout;

TEST(Layout, AgreesWithAPlainListThroughRandomChanges) {
  constexpr int kMaxSegmentRows = 20;
  Random random(1);
  Layout layout;
  std::map<int, int> sizes;
  int next = 0;
  for (int step = 0; step < 300; ++step) {
    if (random.OneIn(3)) {
      const int image = random.Between(0, next);
      layout.Remove({image, image + 1}, kMaxSegmentRows);
      sizes.erase(sizes.lower_bound(image), sizes.lower_bound(image + 2));
    } else {
      std::vector<engine::ImageSize> added(random.Between(0, 3));
      for (auto& [image, rows] : added)
        sizes[image = next++] = rows = random.Pick({0, 1, 3, 20, 47});
      layout.Append(added, kMaxSegmentRows);
    }
    int position = 0;
    for (int image = 0; image <= next; ++image) {
      ASSERT_EQ(layout.PositionOf(image), position);
      ASSERT_EQ(layout.ExtentOf(image).has_value(), sizes.contains(image));
      for (int row = 0; sizes.contains(image) && row < sizes[image]; ++row, ++position) {
        ASSERT_TRUE(layout.RowAt(position).image == image && layout.RowAt(position).row == row);
      }
    }
    ASSERT_EQ(layout.rows(), position);
    ASSERT_EQ(layout.images().size(), sizes.size());
    for (const auto& segment : layout.segments()) ASSERT_LE(segment->rows(), kMaxSegmentRows);
  }
}

TEST(Layout, AddingOneImageAtATimeMovesFewRowsAndLeavesFewSegments) {
  constexpr int kImages = 4096, kRows = 10;
  Layout layout;
  std::set<std::shared_ptr<const engine::Segment>> loaded;
  int64_t rows_loaded = 0;
  for (int image = 0; image < kImages; ++image) {
    layout.Append({{image, kRows}}, 1 << 20);
    ASSERT_LE(layout.segments().size(), 12);
    for (const auto& segment : layout.segments()) {
      if (loaded.insert(segment).second) rows_loaded += segment->rows();
    }
  }
  EXPECT_LE(rows_loaded, 12 * kImages * kRows);
}

TEST(Layout, ACopyIsASnapshotAndSharesUntouchedSegments) {
  Layout layout;
  layout.Append({{0, 8}, {1, 8}, {2, 8}}, 10);
  const Layout before = layout;
  layout.Remove({1}, 10);
  EXPECT_EQ(before.RowAt(8).image, 1);
  EXPECT_EQ(layout.RowAt(8).image, 2);
  EXPECT_THAT(layout.segments(), testing::ElementsAre(before.segments()[0], before.segments()[2]));
}

TEST(PairList, PositionsSurviveRemovalsAndResumeAnywhere) {
  auto layout = std::make_shared<Layout>();
  layout->Append({{0, 1}, {2, 0}, {3, 5}, {4, 1}}, 100);
  const std::vector<int64_t> all = {1, 3, 5, 6, 8, 9};
  for (int64_t start = 0; start <= 11; ++start) {
    const MatchPairsOptions options{.start = start};
    auto list = Must(engine::PairList::Open(options, {.layout = layout}));
    std::vector<int64_t> positions;
    for (auto pair = list.Peek(); pair; list.Advance(), pair = list.Peek()) {
      const auto [query, train] = pair->images;
      EXPECT_EQ(pair->position, train * (train - 1) / 2 + query);
      positions.push_back(pair->position);
    }
    EXPECT_EQ(positions, std::vector(std::ranges::lower_bound(all, start), all.end()));
  }
  const MatchPairsOptions listed{.pairs = {{{0, 2}, {3, 1}}}};
  EXPECT_TRUE(Fails(engine::PairList::Open(listed, {.layout = layout}).status(),
                    absl::StatusCode::kNotFound, "pairs[1] names image 1"));
}

}  // namespace
}  // namespace ocula::test
