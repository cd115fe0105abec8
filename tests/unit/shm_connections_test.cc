// The threads behind calls on the shared-memory socket. Python's tests have the protocol.
#include "server/shm/connections.h"

#include <fcntl.h>
#include <sys/socket.h>

#include <thread>

#include "absl/synchronization/notification.h"
#include "absl/time/clock.h"
#include "common/wire/handshake.h"
#include "engine/schedule/work_pool.h"
#include "ocula/v1/flow.pb.h"
#include "ocula/v1/shm_call.pb.h"
#include "server/convert/operation.h"
#include "tests/support/support.h"

namespace ocula::test {
namespace {

using server::Call;

class ShmConnectionsTest : public testing::Test {
 protected:
  server::Route RouteTo(std::function<void(const std::shared_ptr<Call>&)> on_request) {
    const auto handler = [on_request = std::move(on_request)](const std::shared_ptr<Call>& call) {
      ReadRequest(call, [on_request, call](const wire::ZeroCopyMessage&) { on_request(call); });
    };
    return {.method = server::ServiceMethod("Flow"),
            .handler = handler,
            .recorder = {[this] { ++started; }, [this](const absl::Status&, auto) { ++ended; }}};
  }

  static FileDescriptor Open(server::ShmConnections& connections) {
    std::array<int, 2> ends{};
    EXPECT_EQ(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends.data()), 0);
    FileDescriptor mine(ends[0]), theirs(ends[1]);
    fcntl(theirs.get(), F_SETFL, O_NONBLOCK);
    if (!connections.Adopt(theirs, 0).ok()) return FileDescriptor();
    EXPECT_EQ(wire::ReceivePacket(mine).text, wire::kAccepted);
    return mine;
  }

  static bool Ask(const FileDescriptor& connection) {
    v1::ShmCall call;
    call.set_method("/ocula.v1.OculaService/Flow");
    return wire::SendPacket(connection, call.SerializeAsString());
  }

  std::atomic<int> started = 0;
  std::atomic<int> ended = 0;
};

TEST_F(ShmConnectionsTest, EveryCallThatIsSentEndsOnceAndIsAnsweredEvenWhileStopping) {
  std::atomic<int> closed = 0, sent = 0;
  engine::TaskPool answerers({"answers", 4, 100});
  const auto answer_elsewhere = [&](const std::shared_ptr<Call>& call) {
    call->WhenClosed([&closed] { ++closed; });
    answerers.Submit({}, {[call] { call->Reply(wire::ZeroCopy<v1::FlowResponse>()); },
                          [](const absl::Status& refusal) { ADD_FAILURE() << refusal; }});
  };
  server::ShmConnections connections({RouteTo(answer_elsewhere)}, "shm");
  std::vector<std::jthread> callers(6);
  for (unsigned seed = 0; seed < callers.size(); ++seed) {
    callers[seed] = std::jthread([&, random = Random(seed)]() mutable {
      while (const FileDescriptor connection = Open(connections)) {
        while (Ask(connection)) {
          ++sent;
          if (random.OneIn(40)) break;  // It leaves in mid-call.
          ASSERT_NE(wire::ReceivePacket(connection).text, "");
        }
      }
    });
  }
  while (ended < 2000) std::this_thread::yield();
  connections.Stop(absl::InfiniteFuture());
  callers.clear();
  EXPECT_EQ(connections.count(), 0);
  EXPECT_THAT((std::array{started.load(), ended.load(), closed.load()}),
              testing::Each(sent.load()));
}

TEST_F(ShmConnectionsTest, StoppingCancelsALateCallAndWaitsForItsHandler) {
  absl::Notification has_begun;
  bool was_cancelled = false;
  const auto wait_until_closed = [&](const std::shared_ptr<Call>& call) {
    call->WhenClosed([&was_cancelled, call] {
      was_cancelled = call->cancelled();
      call->Finish(absl::CancelledError());
    });
    has_begun.Notify();
  };
  server::ShmConnections connections({RouteTo(wait_until_closed)}, "shm");
  const FileDescriptor connection = Open(connections);
  ASSERT_TRUE(Ask(connection));
  has_begun.WaitForNotification();
  connections.Stop(absl::Now() + absl::Milliseconds(10));
  EXPECT_TRUE(was_cancelled);
  EXPECT_EQ(ended, 1);
  EXPECT_EQ(wire::ReceivePacket(connection).text, "");
}

}  // namespace
}  // namespace ocula::test
