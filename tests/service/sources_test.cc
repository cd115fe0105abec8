// The C++ client's inputs that are not plain tensors, and shared memory.
#include <future>

#include "tests/service/service_test.h"
#include "tests/support/support.h"

namespace ocula::test {
namespace {

using enum ElementType;

class SourcesTest : public ServiceTest {
 protected:
  Client Sharing() const {
    const Client sharing({.address = client->address(), .timeout = absl::Minutes(5)});
    Must(sharing.Allocate(32 << 20));  // So that all of a test's calls are in one region.
    return sharing;
  }

  Random random{1};
  Tensor image = random.Image(kUint8, {700, 901});
  MorphologyOptions erode{MorphologyOperation::kErode};
};

TEST_F(SourcesTest, APngResultIsAnInput) {
  const Tensor eroded = Must(client->Morphology(image, erode)).image;
  const EncodedImage file{Must(client->Morphology(image, erode, Encoding::kPng)).image.ToBytes()};
  EXPECT_TRUE(file.file.starts_with("\x89PNG"));
  EXPECT_TRUE(Same(Must(client->Integral(file)).sum, Must(client->Integral(eroded)).sum));
  EXPECT_TRUE(IsInvalid(client->Integral(EncodedImage{file.file.substr(0, 999)}).status(),
                        "image.encoded: "));
}

TEST_F(SourcesTest, AFileIsCopiedToSharedMemory) {
  const Client sharing = Sharing();
  const EncodedImage file{"P5 901 700 255 " + image.ToBytes(), 0};
  const Tensor eroded = Must(sharing.Morphology(file, erode)).image;
  EXPECT_TRUE(Same(eroded, Must(client->Morphology(image, erode)).image));
  const WritableBytes rest = Must(sharing.Allocate(16 << 20));
  EXPECT_FALSE(std::ranges::search(rest.bytes, std::as_bytes(std::span(file.file))).empty());
  EXPECT_TRUE(IsInvalid(sharing.Morphology(EncodedImage{file.file, 1}, erode).status(), "page"));
}

TEST_F(SourcesTest, AStoredImageIsAQuery) {
  const Collection rows = Must(client->CreateCollection("stored query"));
  const Tensor descriptors = random.Image(kUint8, {2000, 64});
  ASSERT_EQ(Must(Collection(Sharing(), rows.name()).Add({descriptors})), 0);
  EXPECT_EQ(Must(client->Match(StoredImageName{rows.name(), 0}, rows, {.k = 2})).matches,
            Must(client->Match(descriptors, descriptors, {.k = 2})).matches);
  EXPECT_EQ(rows.Delete(), absl::OkStatus());
}

TEST_F(SourcesTest, ASharedResultOwnsItsRangeUntilItIsFreed) {
  const Client sharing = Sharing();
  const Tensor expected = Must(client->Morphology(image, erode)).image;
  std::optional<Tensor> result = Must(sharing.Morphology(image, erode)).image;
  const std::byte* const address = result->row(0);
  for (int i = 0; i < 3; ++i)
    EXPECT_NE(Must(sharing.Morphology(expected, erode)).image.row(0), address);
  EXPECT_TRUE(Same(*result, expected));
  result.reset();
  EXPECT_TRUE(IsInvalid(sharing.Morphology(image, {.iterations = -1}).status(), "iterations"));
  EXPECT_EQ(Must(sharing.Morphology(image, erode)).image.row(0), address);

  // The server may still be at work for a call that was given up.
  EXPECT_TRUE(absl::IsDeadlineExceeded(
      sharing.WithTimeout(-absl::Seconds(1)).Morphology(image, erode).status()));
  EXPECT_GT(Must(sharing.Morphology(image, erode)).image.row(0), address);
}

TEST_F(SourcesTest, SharedResultsOutliveTheirRegionsAndClient) {
  const IntegralResult expected = Must(client->Integral(image, {.squared = true}));
  std::vector<std::future<IntegralResult>> calls(24);
  for (const Client sharing = Sharing(); auto& call : calls) {
    call = std::async(std::launch::async,
                      [this, sharing] { return Must(sharing.Integral(image, {.squared = true})); });
  }
  for (const auto& call : calls) call.wait();
  for (auto& call : calls) {
    const IntegralResult result = call.get();
    EXPECT_EQ(result.sum.ToBytes(), expected.sum.ToBytes());
    EXPECT_EQ(result.sqsum.ToBytes(), expected.sqsum.ToBytes());
  }
}

TEST_F(SourcesTest, FewResultsStayInSharedMemory) {
  const Client sharing = Sharing();
  const WritableBytes first = Must(sharing.Allocate(64 << 10));
  const auto is_shared = [&](const Tensor& result) {
    return std::abs(result.row(0) - first.bytes.data()) < 32 << 20;
  };
  EXPECT_FALSE(is_shared(Must(sharing.Morphology(image.Slice(0, 100), erode)).image));
  std::vector<Tensor> kept(40);
  for (Tensor& result : kept) result = Must(sharing.Morphology(image, erode)).image;
  EXPECT_EQ(std::ranges::count_if(kept, is_shared), 32);
  EXPECT_EQ(kept.front().ToBytes(), kept.back().ToBytes());
}

TEST_F(SourcesTest, AnInputInSharedMemoryIsNotCopied) {
  const Client sharing = Sharing();
  const Tensor expected = Must(client->Morphology(image, erode)).image;
  const auto [bytes, owner] = Must(sharing.Allocate(image.spec().bytes()));
  image.CopyTo(bytes.data(), image.row_stride());
  const Tensor input = Must(Tensor::View(image.spec(), bytes, 0, owner));
  const Tensor once = Must(sharing.Morphology(input, erode)).image;
  const Tensor twice = Must(sharing.Morphology(once, erode)).image;
  // Copies of the inputs would have gone to the part of the region that follows the results.
  const WritableBytes rest = Must(sharing.Allocate(16 << 20));
  EXPECT_LT(rest.bytes.data() - twice.row(twice.spec().rows()), 64);
  EXPECT_EQ(std::ranges::count(rest.bytes, std::byte{0}), rest.bytes.size());
  EXPECT_TRUE(Same(once, expected));
  EXPECT_TRUE(Same(twice, Must(client->Morphology(expected, erode)).image));

  for (const Tensor& part :
       {input.Slice(3, 600), Must(Tensor::View({kUint8, {700, 900}}, bytes, 901, owner))}) {
    EXPECT_TRUE(Same(Must(sharing.Morphology(part, erode)).image,
                     Must(client->Morphology(part, erode)).image));
  }
  EXPECT_TRUE(Same(Must(Sharing().Morphology(input, erode)).image, expected));
}

TEST_F(SourcesTest, AllocatingNeedsNoSharedMemory) {
  EXPECT_EQ(Must(client->Allocate(1 << 20)).bytes.size(), 1 << 20);
  EXPECT_TRUE(Must(Sharing().Allocate(0)).bytes.empty());
  EXPECT_TRUE(IsInvalid(Sharing().Allocate(-1).status(), "bytes is -1"));
}

TEST_F(SourcesTest, AStreamSharesMemory) {
  const FlowOptions options{.levels = 1, .iterations = 1};
  FlowStream stream = Sharing().OpenFlowStream({options});
  for (int i = 0; i < 4; ++i) {
    ASSERT_TRUE(stream.Send(image.Slice(i, 200), i));
    const FrameReply reply = Must(stream.Receive()).value_or(FrameReply());
    if (i == 0) continue;
    EXPECT_TRUE(
        Same(reply.result.value_or(FlowResult()).flow,
             Must(client->Flow(image.Slice(i - 1, 200), image.Slice(i, 200), options)).flow));
  }
}

TEST_F(SourcesTest, AStreamMayBeWrittenFarAheadOfItsReading) {
  const Tensor frame = image.Slice(0, 80);
  FlowStream stream = Sharing().OpenFlowStream(
      {FlowOptions{.levels = 1, .iterations = 1}, {.layout = FlowGrid{16}}});
  for (int i = 0; i < 20; ++i) ASSERT_TRUE(stream.Send(frame, i));
  for (int i = 0; i < 20; ++i) EXPECT_EQ(Must(stream.Receive()).value_or(FrameReply()).frame_id, i);
}

TEST_F(SourcesTest, AWrongSocketIsAnError) {
  const Client lost({.address = client->address(), .shm_socket = shm_socket + ".none"});
  EXPECT_TRUE(Fails(lost.Integral(image).status(), absl::StatusCode::kUnavailable, "--shm_socket"));
}

}  // namespace
}  // namespace ocula::test
