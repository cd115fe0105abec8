#include <cmath>
#include <limits>

#include "common/file_io.h"
#include "ocula/files.h"
#include "tests/support/support.h"

namespace ocula::test {
namespace {

using enum ElementType;

absl::Status ViewOf(const Shape& shape, size_t bytes, int64_t stride = 0) {
  return Tensor::View({kUint16, shape}, std::vector<std::byte>(bytes), stride).status();
}

TEST(Tensor, BytesMustAgreeWithTheShape) {
  EXPECT_TRUE(ViewOf({2, 3}, 12).ok());
  EXPECT_TRUE(ViewOf({0, 3}, 0).ok());
  EXPECT_TRUE(IsInvalid(ViewOf({2, 3}, 11), "data has 11 bytes, but uint16 [2, 3] needs 12"));
  EXPECT_TRUE(IsInvalid(ViewOf({2, 3}, 13), "data has 13 bytes"));
}

TEST(Tensor, TheLastRowsPaddingIsOptional) {
  EXPECT_TRUE(ViewOf({2, 3}, 16, 10).ok());
  EXPECT_TRUE(ViewOf({2, 3}, 20, 10).ok());
  EXPECT_TRUE(IsInvalid(ViewOf({2, 3}, 15, 10), "16 to 20"));
  EXPECT_TRUE(IsInvalid(ViewOf({2, 3}, 12, 5), "row_stride is 5"));
}

TEST(Tensor, NoSizeOverflows) {
  constexpr int64_t kLargest = std::numeric_limits<int32_t>::max();
  EXPECT_TRUE(IsInvalid(ViewOf({}, 0), "shape has 0 extents"));
  EXPECT_TRUE(IsInvalid(ViewOf({-1, -1}, 2), "each extent"));
  EXPECT_TRUE(IsInvalid(ViewOf({int64_t{1} << 32, int64_t{1} << 32}, 0), "each extent"));
  EXPECT_TRUE(IsInvalid(ViewOf({kLargest, kLargest, kLargest}, 0), "overflows"));
  EXPECT_TRUE(IsInvalid(ViewOf({0, kLargest, kLargest, kLargest}, 0), "overflows"));
  EXPECT_TRUE(IsInvalid(ViewOf({5, 1}, 2, int64_t{1} << 62), "overflows"));
}

TEST(Tensor, PaddingIsLeftBehind) {
  const std::string padded = "ab..cd";
  const Tensor tensor = Must(Tensor::View({kUint8, {2, 2}}, std::as_bytes(std::span(padded)), 4));
  EXPECT_EQ(tensor.ToBytes(), "abcd");
  EXPECT_THAT(tensor.ToVector<int>(), testing::ElementsAre('a', 'b', 'c', 'd'));
}

TEST(Tensor, HalvesConvert) {
  const std::vector<uint16_t> bits = {0x3C00, 0xC100, 0x0001, 0x7BFF, 0xFC00};
  EXPECT_THAT(Must(Tensor::View({kFloat16, {5}}, std::as_bytes(std::span(bits)))).ToVector<float>(),
              testing::ElementsAre(1, -2.5, std::ldexp(1.0F, -24), 65504, -INFINITY));
}

TEST(Files, RoundTripAndRefuseEveryTruncation) {
  Random random(1);
  const TemporaryFolder folder;
  const std::vector<std::pair<std::string, Tensor>> files = {
      {"grey.png", random.Image(kUint8, {5, 7})},
      {"deep.PNG", random.Image(kUint16, {5, 7, 3})},
      {"alpha.png", random.Image(kUint8, {5, 7, 4})},
      {"list.npy", random.Image(kFloat64, {9})},
      {"cube.npy", random.Image(kInt16, {2, 3, 4})},
      {"flow.flo", random.Image(kFloat32, {3, 4, 2})}};
  for (const auto& [name, tensor] : files) {
    ASSERT_TRUE(WriteTensorFile(folder.path() / name, tensor).ok()) << name;
    EXPECT_TRUE(Same(Must(ReadTensorFile(folder.path() / name)), tensor)) << name;
    const std::string bytes = Must(ReadFile(folder.path() / name));
    // A PNG's pixels are whole without its 12-byte end marker.
    const size_t needed = bytes.size() - (bytes.starts_with("\x89") ? 12 : 0);
    for (size_t size = 0; size < needed; ++size) {
      EXPECT_TRUE(IsInvalid(DecodeTensor(bytes.substr(0, size)).status(), ""))
          << name << " at " << size;
    }
  }
}

TEST(Files, AFailedWriteKeepsTheOldFile) {
  const TemporaryFolder folder;
  const std::filesystem::path path = folder.path() / "picture.png";
  ASSERT_TRUE(WriteFile(path, "old").ok());
  EXPECT_TRUE(IsInvalid(WriteTensorFile(path, MakeTensor(kFloat32, {1, 1}, {0})), "use .npy"));
  EXPECT_EQ(Must(ReadFile(path)), "old");
}

}  // namespace
}  // namespace ocula::test
