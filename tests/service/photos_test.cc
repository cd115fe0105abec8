#include "tests/service/service_test.h"
#include "tests/support/support.h"

namespace ocula::test {
namespace {

using PhotosTest = ServiceTest;

// Squares of random greys, moved down by `shift`.
Tensor Mosaic(unsigned seed, int shift) {
  constexpr int kSide = 120, kSquare = 6;
  const std::vector<double> greys =
      Random(seed).Image(ElementType::kUint8, {kSide, kSide}).ToVector<double>();
  std::vector<double> pixels;
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x)
      pixels.push_back(greys[(kSide + y - shift) / kSquare * kSide + x / kSquare]);
  }
  return MakeTensor(ElementType::kUint8, {kSide, kSide}, pixels);
}

auto IsShiftBy(float shift) {
  return testing::Pointwise(testing::FloatNear(0.3F), Matrix{1, 0, 0, 0, 1, shift, 0, 0, 1});
}

TEST_F(PhotosTest, FindsFeaturesAndModels) {
  const Features found = Must(client->FindFeatures(Mosaic(1, 0), {.max_features = 40})).features;
  EXPECT_EQ(found.size, (Size{120, 120}));
  EXPECT_EQ(found.descriptors.shape(), (Shape{40, 128}));
  EXPECT_TRUE(Same(Must(client->Describe(Mosaic(1, 0), found.keypoints)).features.descriptors,
                   found.descriptors));

  const VerifyResult model = Must(client->Register(Mosaic(1, 0), Mosaic(1, 8)));
  EXPECT_THAT(model.geometry.matrix, testing::Optional(IsShiftBy(8)));
  EXPECT_EQ(Must(client->Verify(model.points, model.other_points)).geometry, model.geometry);
  EXPECT_FALSE(Must(client->Register(Mosaic(1, 0), Mosaic(2, 0))).geometry.matrix);
}

TEST_F(PhotosTest, SearchesACollection) {
  const Collection album = Must(client->CreateCollection("mosaics", {}, {}, FeatureOptions{}));
  EXPECT_EQ(Must(album.AddPhotos({{Mosaic(2, 0), "other"}, {Mosaic(1, 8), "moved"}})), 0);
  const Features query = Must(client->FindFeatures(Mosaic(1, 0))).features;
  for (const SearchResult& result : {Must(album.Search(Mosaic(1, 0))), Must(album.Search(query))}) {
    ASSERT_EQ(result.hits.size(), 1);
    EXPECT_EQ(result.hits[0].label, "moved");
    EXPECT_THAT(result.hits[0].matrix, IsShiftBy(8));
  }
  EXPECT_TRUE(album.Delete().ok());
}

}  // namespace
}  // namespace ocula::test
