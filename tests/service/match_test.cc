#include <cmath>

#include "tests/service/service_test.h"
#include "tests/support/support.h"

namespace ocula::test {
namespace {

using enum ElementType;
using testing::ElementsAre;
using testing::IsEmpty;
using Matches = std::vector<DescriptorMatch>;
using MatchTest = ServiceTest;
using CollectionTest = ServiceTest;

// Descriptors of length one.
Tensor Column(const std::vector<double>& values) {
  return MakeTensor(kFloat32, {std::ssize(values), 1}, values);
}

std::vector<PairMatches> ReadAll(PairStream stream) {
  std::vector<PairMatches> pairs;
  while (const std::optional<PairMatches> pair = Must(stream.Next())) pairs.push_back(*pair);
  return pairs;
}

TEST_F(MatchTest, ReturnsOneFlatList) {
  const Tensor query = Column({NAN, 0});
  EXPECT_EQ(Must(client->Match(query, {Column({5}), Column({8, 9})}, {.k = 2})).matches,
            (Matches{{1, 0, 0, 5}, {1, 1, 0, 8}}));
  EXPECT_THAT(Must(client->Match(query, {})).matches, IsEmpty());
}

TEST_F(MatchTest, EveryOptionReachesTheServer) {
  const std::vector<Tensor> train = {Column({4, 5}), Column({10})};
  const auto match = [&](const MatchOptions& options, const MatchFilter& filter = {}) {
    return Must(client->Match(Column({0, 9}), train, options, filter)).matches;
  };
  EXPECT_EQ(match({.norm = Norm::kL2Squared, .radius = 16}),
            (Matches{{0, 0, 0, 16}, {1, 1, 0, 1}, {1, 0, 1, 16}}));
  EXPECT_EQ(match({.ratio = 0.5}), (Matches{{1, 1, 0, 1}}));
  EXPECT_EQ(match({.ratio = 0.5, .ratio_across_images = true}).size(), 2);
  EXPECT_EQ(match({.cross_check = true}, {.include = {{.first = 1}}}), (Matches{{1, 1, 0, 1}}));
  EXPECT_EQ(
      match({}, {.exclude = {{1, 2}}, .masks = {{0, MakeTensor(kUint8, {2, 2}, {0, 1, 0, 0})}}}),
      (Matches{{0, 0, 1, 5}}));

  const DistanceMatrixResult matrix = Must(client->DistanceMatrix(Column({1}), train, Norm::kL1));
  EXPECT_TRUE(Same(matrix.distances, MakeTensor(kFloat32, {1, 3}, {3, 4, 9})));
  EXPECT_TRUE(Same(matrix.images, MakeTensor(kInt32, {3}, {0, 0, 1})));
}

TEST_F(CollectionTest, StoresSearchesAndForgets) {
  const Collection gallery = Must(client->CreateCollection("life", absl::Hours(1)));
  EXPECT_EQ(client->CreateCollection("life").status().code(), absl::StatusCode::kAlreadyExists);
  EXPECT_EQ(Must(gallery.Add({Column({5}), "a"})), 0);
  EXPECT_EQ(Must(gallery.AddMany({{Column({1}), "b"}, {Column({8, 9}), "c"}})), 1);
  EXPECT_EQ(gallery.Remove(1), absl::OkStatus());

  EXPECT_THAT(Must(gallery.Images()), ElementsAre(ImageInfo{0, 1, "a"}, ImageInfo{2, 2, "c"}));
  EXPECT_TRUE(Same(Must(gallery.Get(2)).descriptors, Column({8, 9})));
  const CollectionInfo info = Must(Collection(*client, "life").Describe());
  EXPECT_EQ(info, (CollectionInfo{"life", kFloat32, 1, 2, 3, 3, info.create_time,
                                  info.create_time + absl::Hours(1)}));
  EXPECT_THAT(Must(client->ListCollections()), testing::Contains(info));
  EXPECT_EQ(Must(client->Match(Column({0}), gallery, {.k = 2})).matches,
            (Matches{{0, 0, 0, 5}, {0, 2, 0, 8}}));
  EXPECT_THAT(Must(client->TopImages(Column({0, 8, 9}), gallery, 5)).images,
              ElementsAre(RankedImage{2, 2, "c"}, RankedImage{0, 1, "a"}));

  EXPECT_EQ(gallery.Clear(), absl::OkStatus());
  EXPECT_THAT(Must(gallery.Images()), IsEmpty());
  EXPECT_EQ(gallery.Delete(), absl::OkStatus());
  EXPECT_TRUE(Fails(gallery.Describe().status(), absl::StatusCode::kNotFound, "life"));
}

TEST_F(CollectionTest, OnlyTheCallersOwnIdMakesARepeatHarmless) {
  const Collection gallery = Must(client->CreateCollection("retries"));
  const NewImage image{Column({1})};
  EXPECT_EQ(Must(gallery.Add(image, {.request_id = "once"})), 0);
  EXPECT_EQ(Must(gallery.Add(image, {.request_id = "once"})), 0);
  EXPECT_EQ(Must(gallery.Add(image)), 1);
  EXPECT_EQ(Must(gallery.Add(image)), 2);
}

TEST_F(CollectionTest, ListsFollowTheirPages) {
  const Collection gallery = Must(client->CreateCollection("pages"));
  Must(gallery.AddMany(std::vector<NewImage>(2001, {Column({})})));
  const std::vector<ImageInfo> images = Must(gallery.Images());
  ASSERT_EQ(images.size(), 2001);
  EXPECT_EQ(images.back().image, 2000);
}

TEST_F(CollectionTest, BadNamesAreRefused) {
  EXPECT_TRUE(IsInvalid(client->CreateCollection("caf\xE9").status(), "name is \"caf\\xe9\""));
  EXPECT_TRUE(IsInvalid(client->Match(Column({0}), Collection(*client, "")).status(), "name"));
}

TEST_F(CollectionTest, PairsCanBeListedAndResumed) {
  const Collection gallery = Must(client->CreateCollection("pairs"));
  Must(gallery.AddMany({{Column({0})}, {Column({3})}, {Column({7})}}));
  const PairMatches last{2, {1, 2}, {{0, 2, 0, 4}}, {}, 1};

  PairStream stream = gallery.MatchPairs();
  EXPECT_EQ(Must(stream.Next()), (PairMatches{0, {0, 1}, {{0, 1, 0, 3}}, {}, 1}));
  EXPECT_THAT(ReadAll(gallery.MatchPairs({.start = stream.position()})),
              ElementsAre(PairMatches{1, {0, 2}, {{0, 2, 0, 7}}, {}, 1}, last));

  const std::vector<ImagePair> listed = {{2, 0}, {0, 2}, {1, 2}};
  EXPECT_THAT(
      ReadAll(gallery.MatchPairs({.pairs = listed, .match = {.radius = 5}, .min_matches = 1})),
      ElementsAre(last));
  EXPECT_THAT(ReadAll(gallery.MatchPairs({.pairs = std::vector<ImagePair>()})), IsEmpty());
  EXPECT_TRUE(IsInvalid(gallery.MatchPairs({.start = -1}).Next().status(), "start is -1"));
}

}  // namespace
}  // namespace ocula::test
