#include "common/wire/zero_copy.h"

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include "ocula/v1/morphology.pb.h"
#include "tests/support/support.h"

namespace ocula::test {
namespace {

using Request = wire::ZeroCopy<v1::MorphologyRequest>;

bool RefersTo(const Tensor& tensor) {
  const Request request;
  request.Attach(tensor, *request->mutable_image());
  v1::MorphologyRequest ordinary;
  EXPECT_TRUE(ordinary.ParseFromString(request.Serialize().Join()));
  EXPECT_EQ(ordinary.image().data(), tensor.ToBytes());
  return std::ranges::any_of(request.Serialize().TakePieces(), [&](const wire::Piece& piece) {
    return piece.bytes.data() == tensor.row(0);
  });
}

TEST(ZeroCopyMessage, SendsALargeTensorFromWhereItLiesIfThatIsSafe) {
  const Tensor image = Random(1).Image(ElementType::kUint8, {600, 600});
  const std::span bytes(image.row(0), 600 * size_t{600});
  EXPECT_TRUE(RefersTo(image));
  EXPECT_FALSE(RefersTo(image.Slice(0, 20)));
  EXPECT_FALSE(RefersTo(Must(Tensor::View(image.spec(), bytes))));
  EXPECT_FALSE(RefersTo(Must(Tensor::View({image.type(), {600, 599}}, bytes, 600, image.owner()))));
}

TEST(ZeroCopyMessage, ParsesATensorStraightIntoTheAllocatorsMemory) {
  const Tensor image = Random(2).Image(ElementType::kUint16, {60, 70});
  const Request sent;
  sent.Attach(image, *sent->mutable_image());
  const std::string bytes = sent.Serialize().Join();
  google::protobuf::io::ArrayInputStream slices(bytes.data(), static_cast<int>(bytes.size()), 100);
  const WritableBytes pinned = AllocateBytes(image.spec().bytes());
  const Request parsed(Must(wire::ZeroCopyMessage::Parse(
      *sent, slices, std::ssize(bytes), [&](int64_t) { return WritableBytes(pinned); })));
  const Tensor view = Must(parsed.View(parsed->image(), "image"));
  EXPECT_TRUE(Same(view, image));
  EXPECT_EQ(view.row(0), pinned.bytes.data());
}

TEST(ZeroCopyMessage, WhatTheHostChecksCannotChangeAfterwards) {
  std::vector<uint8_t> shared = {1, 2};
  const Request request;
  request.AttachVolatile(
      Must(Tensor::View({ElementType::kUint8, {2}}, std::as_bytes(std::span(shared)))),
      *request->mutable_image());
  const Tensor checked = Must(request.View(request->image(), "image"));
  const Tensor unchecked = Must(request.ViewUnchecked(request->image(), "image"));
  shared[1] = 9;
  EXPECT_THAT(checked.ToVector<int>(), testing::ElementsAre(1, 2));
  EXPECT_THAT(unchecked.ToVector<int>(), testing::ElementsAre(1, 9));
}

}  // namespace
}  // namespace ocula::test
