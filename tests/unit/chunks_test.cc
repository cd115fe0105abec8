#include "common/wire/chunks.h"

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include "common/status.h"
#include "ocula/v1/integral.pb.h"
#include "tests/support/support.h"

namespace ocula::test {
namespace {

using Reply = wire::ZeroCopy<v1::IntegralResponse>;
using Messages = std::vector<std::string>;

class ChunksTest : public testing::Test {
 protected:
  ChunksTest() {
    const Reply sent;
    sent.Attach(sum, *sent->mutable_sum());
    sent.Attach(squared, *sent->mutable_squared_sum());
    sent.Attach(tilted, *sent->mutable_tilted_sum());
    for (wire::Rope& message : wire::SerializeInChunks(sent))
      messages.push_back(std::move(message).Join());
  }

  // Each chunk arrives in many slices.
  static absl::StatusOr<Reply> Receive(const Messages& received) {
    Reply reply(Must(
        wire::ZeroCopyMessage::Parse(v1::IntegralResponse::default_instance(), received.front())));
    auto next = received.begin() + 1;
    OCULA_RETURN_IF_ERROR(wire::AttachChunks(
        reply, [&]() -> std::shared_ptr<google::protobuf::io::ZeroCopyInputStream> {
          if (next == received.end()) return nullptr;
          const std::string& bytes = *next++;
          return std::make_shared<google::protobuf::io::ArrayInputStream>(
              bytes.data(), static_cast<int>(bytes.size()), 9973);
        }));
    return reply;
  }

  const Tensor sum = Random(1).Image(ElementType::kUint8, {1500, 1501});
  const Tensor squared = Random(2).Image(ElementType::kUint8, {10, 10});
  const Tensor tilted = Random(3).Image(ElementType::kUint16, {1000, 601});
  Messages messages;
};

TEST_F(ChunksTest, CarryOnlyTheLargeTensors) {
  EXPECT_EQ(messages.size(), 1 + 3 + 2);
  const Reply reply = Must(Receive(messages));
  EXPECT_TRUE(Same(Must(reply.View(reply->sum(), "sum")), sum));
  EXPECT_TRUE(Same(Must(reply.View(reply->squared_sum(), "squared_sum")), squared));
  EXPECT_TRUE(Same(Must(reply.View(reply->tilted_sum(), "tilted_sum")), tilted));
}

TEST_F(ChunksTest, MustFillEachTensorExactly) {
  const std::vector<void (*)(Messages&)> damages = {
      [](Messages& all) { all.pop_back(); },
      [](Messages& all) { all[1].pop_back(); },
      [](Messages& all) { all[1].clear(); },
      [](Messages& all) { all[1][0] = 8; },  // Another field.
      [](Messages& all) { all[3] = all[1]; },  // More than is left of the first tensor.
  };
  for (const auto& damage : damages) {
    Messages damaged = messages;
    damage(damaged);
    EXPECT_TRUE(IsInvalid(Receive(damaged).status(), "do not fill it"));
  }
}

TEST_F(ChunksTest, CannotAskForMoreMemoryThanAReplyHolds) {
  v1::IntegralResponse head;
  ASSERT_TRUE(head.ParseFromString(messages.front()));
  head.mutable_sum()->set_shape(0, 2'000'000);
  messages.front() = head.SerializeAsString();
  EXPECT_TRUE(IsInvalid(Receive(messages).status(), "larger than any reply"));
}

}  // namespace
}  // namespace ocula::test
