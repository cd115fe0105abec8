// The C++ client's calls on the shared-memory socket.
#include <future>
#include <set>

#include "tests/service/service_test.h"
#include "tests/support/support.h"

namespace ocula::test {
namespace {

using Sockets = std::set<std::string>;

// Those of this process.
Sockets OpenSockets(const Sockets& except = {}) {
  Sockets sockets;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    std::error_code closed;
    const std::string name = read_symlink(entry, closed);
    if (name.starts_with("socket:") && !except.contains(name)) sockets.insert(name);
  }
  return sockets;
}

// The parameter says whether the client is given the socket, or asks for it.
class ShmConnectionsTest : public ServiceTest, public testing::WithParamInterface<bool> {
 protected:
  // One whose next large call takes a connection.
  Client Primed() const {
    Client own({.address = client->address(),
                .timeout = absl::Minutes(5),
                .shm_socket = GetParam() ? shm_socket : ""});
    Must(own.Allocate(16 << 20));
    if (GetParam()) Must(own.Morphology(image, erode));
    return own;
  }

  Tensor image = Random(1).Image(ElementType::kUint8, {1100, 1001});
  MorphologyOptions erode{MorphologyOperation::kErode};
};

TEST_P(ShmConnectionsTest, CarryCallsAsGrpcDoes) {
  const std::string sums = Must(client->Integral(image)).sum.ToBytes();
  const Client own = Primed();
  const Sockets before = OpenSockets();
  Must(own.Morphology(image, erode));
  EXPECT_EQ(OpenSockets(before).size(), 1);
  // The second of these has too little room for its results.
  for (const bool squared : {false, true, false})
    EXPECT_EQ(Must(own.Integral(image, {.squared = squared})).sum.ToBytes(), sums);

  const absl::Status refusal =
      own.WithLogId("100% a").Morphology(image, {.iterations = -1}).status();
  EXPECT_TRUE(IsInvalid(refusal, "iterations is -1"));
  EXPECT_EQ(LogIdOf(refusal), "100% a");
  EXPECT_TRUE(Same(Must(own.Morphology(image, erode, Encoding::kPng)).image,
                   Must(Primed().Morphology(image, erode, Encoding::kPng)).image));
}

TEST_P(ShmConnectionsTest, KeepConcurrentCallsApart) {
  const Client own = Primed();
  std::vector<std::future<void>> callers(24);
  for (unsigned seed = 0; seed < callers.size(); ++seed) {
    callers[seed] = std::async(std::launch::async, [&own, seed] {
      const Tensor mine = Random(seed).Image(ElementType::kUint8, {600, 500 + seed});
      for (int i = 0; i < 3; ++i)
        EXPECT_EQ(Must(own.Morphology(mine, {.iterations = 0})).image.ToBytes(), mine.ToBytes());
    });
  }
  for (auto& caller : callers) caller.get();
}

TEST_P(ShmConnectionsTest, GiveUpAtTheDeadlineAndGoOn) {
  const Client own = Primed();
  const Tensor expected = Must(own.Morphology(image, erode)).image;
  const BlockFlowOptions slow{.shift = {4, 4}, .max_range = {32, 32}};
  const absl::Status late =
      own.WithTimeout(absl::Milliseconds(2)).BlockFlow(image, expected, slow).status();
  EXPECT_TRUE(absl::IsDeadlineExceeded(late)) << late;
  EXPECT_EQ(Must(own.Morphology(image, erode)).image.ToBytes(), expected.ToBytes());
}

INSTANTIATE_TEST_SUITE_P(Sharing, ShmConnectionsTest, testing::Bool());

}  // namespace
}  // namespace ocula::test
