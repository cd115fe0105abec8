#include "engine/search/pairs.h"
#include "tests/kernels/search_rig.h"

namespace ocula::test {
namespace {

std::vector<Tensor> Photos(Random& random, std::initializer_list<int> sizes) {
  std::vector<Tensor> images;
  for (const int rows : sizes)
    images.push_back(random.Integers(ElementType::kFloat32, {rows, 9}, 0, 4));
  return images;
}

std::vector<engine::PairMatches> MatchAll(const engine::TrainSet& train,
                                          const MatchPairsOptions& options,
                                          const engine::DeviceTraits& traits) {
  std::vector<engine::PairMatches> all;
  engine::JobRunner runner = RunnerFor(traits);
  const absl::Status status =
      MatchPairs(train, options, runner, [&](const engine::PairResults& some) {
        all.insert(all.end(), some.pairs.begin(), some.pairs.end());
        return absl::OkStatus();
      });
  EXPECT_TRUE(status.ok()) << status;
  return all;
}

void ExpectEachPairRight(const std::vector<engine::PairMatches>& all,
                         const std::vector<Tensor>& images, MatchOptions options) {
  options.k = options.k.value_or(1);
  for (const engine::PairMatches& found : all) {
    const ImagePair& pair = found.images;
    const MatchFilter filter{.include = {{pair.train_image, pair.train_image + 1}}};
    EXPECT_TRUE(SameMatches(
        found.matches.value_or(engine::MatchList()),
        reference::FindMatches(images[pair.query_image], images, options, filter), options.norm))
        << "position " << found.position;
  }
}

TEST(MatchPairs, EveryPairEqualsTheReferenceAndNoRowIsUploadedTwice) {
  Random random(1);
  const std::vector<Tensor> images = Photos(random, {150, 0, 1, 70, 333});
  for (const engine::DeviceTraits& traits : MatchVariants()) {
    CachedImages cached(images, 1 << 20);
    for (const MatchOptions& options :
         {MatchOptions{.ratio = 0.9, .cross_check = true}, {.k = 3}, {.radius = 3}}) {
      const auto all = MatchAll(cached.train, {.match = options}, traits);
      ASSERT_EQ(all.size(), 10);
      ExpectEachPairRight(all, images, options);
    }
    EXPECT_EQ(cached.rows_read, 554);
  }
}

TEST(MatchPairs, ImagesLargerThanTheBudgetAreMatchedInPasses) {
  Random random(2);
  const std::vector<Tensor> images = Photos(random, {20, 300, 30, 25});
  CachedImages cached(images, 4096);
  const MatchOptions options{.cross_check = true};
  const auto all = MatchAll(cached.train, {.match = options}, Rig::Shared().traits());
  ASSERT_EQ(all.size(), 6);
  ExpectEachPairRight(all, images, options);
}

TEST(MatchPairs, ListedPairsStartWhereAskedAndSparseOnesAreLeftOut) {
  Random random(3);
  const std::vector<Tensor> images = Photos(random, {40, 3, 50});
  CachedImages cached(images, 1 << 20);
  const MatchPairsOptions options{
      .pairs = {{{0, 2}, {2, 0}, {1, 2}, {2, 2}}}, .min_matches = 4, .start = 1};
  const auto all = MatchAll(cached.train, options, Rig::Shared().traits());
  ASSERT_EQ(all.size(), 2);
  EXPECT_EQ(all[0].position, 1);
  EXPECT_EQ(all[1].images, (ImagePair{2, 2}));
  ExpectEachPairRight(all, images, {});
}

}  // namespace
}  // namespace ocula::test
