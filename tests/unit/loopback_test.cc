#include "common/loopback.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

#include <future>

#include "client/cpp/direct/socket.h"
#include "server/rpc/acceptor.h"
#include "tests/support/support.h"

namespace ocula::test {
namespace {

FileDescriptor NewTcpSocket() { return FileDescriptor(socket(AF_INET, SOCK_STREAM, 0)); }

Peer PeerAt(const char* text) { return Peer::Parse(text).value_or(Peer()); }

std::string AlgorithmOf(const FileDescriptor& socket) {
  std::array<char, 32> name{};
  socklen_t size = name.size() - 1;
  EXPECT_EQ(getsockopt(socket.get(), IPPROTO_TCP, TCP_CONGESTION, name.data(), &size), 0);
  return name.data();
}

// Nothing connects to these addresses.
TEST(Loopback, AloneLosesTheSystemsCongestionControl) {
  const auto chosen_for = [](const char* address) {
    const FileDescriptor socket = NewTcpSocket();
    UnpaceIfLoopback(socket.get(), PeerAt(address).address);
    return AlgorithmOf(socket);
  };
  for (const char* near : {"ipv4:127.3.2.1:1", "ipv6:[::1]:1", "ipv6:[::ffff:127.0.0.1]:1"})
    EXPECT_EQ(chosen_for(near), "reno") << near;
  for (const char* far : {"ipv4:0.0.0.0:1", "ipv4:192.0.2.127:1", "ipv6:[::ffff:192.0.2.1]:1"})
    EXPECT_EQ(chosen_for(far), AlgorithmOf(NewTcpSocket())) << far;
}

TEST(Loopback, TheServersConnectionsLoseItToo) {
  std::promise<std::string> algorithm;
  const auto acceptor = Must(server::Acceptor::Listen({"127.0.0.1:0"}, 0.25));
  acceptor->Start([&](int /*listener*/, const FileDescriptor& connection) {
    algorithm.set_value(AlgorithmOf(connection));
  });
  const Peer peer = PeerAt(("ipv4:" + acceptor->addresses()[0]).c_str());
  const FileDescriptor caller = NewTcpSocket();
  ASSERT_EQ(connect(caller.get(), reinterpret_cast<const sockaddr*>(&peer.address), peer.size), 0);
  EXPECT_EQ(algorithm.get_future().get(), "reno");
}

}  // namespace
}  // namespace ocula::test
