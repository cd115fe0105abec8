#include "client/cpp/direct/socket.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstring>
#include <string>
#include <system_error>

#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "common/doze.h"
#include "common/loopback.h"
#include "common/status.h"
#include "common/wire/handshake.h"

namespace ocula {
namespace {

absl::Status Failure(int number) {
  return absl::UnavailableError(std::generic_category().message(number));
}

Peer PeerAt(const void* address, socklen_t size) {
  Peer peer{.size = size};
  std::memcpy(&peer.address, address, size);
  return peer;
}

std::optional<Peer> ParseHostAndPort(absl::string_view text) {
  const size_t colon = text.rfind(':');
  if (colon == absl::string_view::npos) return std::nullopt;
  const std::string host(absl::StripSuffix(absl::StripPrefix(text.substr(0, colon), "["), "]"));
  const std::string port(text.substr(colon + 1));
  const addrinfo hints{.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), port.c_str(), &hints, &found) != 0) return std::nullopt;
  const Peer peer = PeerAt(found->ai_addr, found->ai_addrlen);
  freeaddrinfo(found);
  return peer;
}

}  // namespace

std::optional<Peer> Peer::Parse(absl::string_view text) {
  if (absl::ConsumePrefix(&text, "ipv4:") || absl::ConsumePrefix(&text, "ipv6:"))
    return ParseHostAndPort(text);
  if (!absl::ConsumePrefix(&text, "unix:")) return std::nullopt;
  const absl::StatusOr<sockaddr_un> address = wire::SocketAddress(text);
  return address.ok() ? std::optional(PeerAt(&*address, sizeof *address)) : std::nullopt;
}

absl::StatusOr<Socket> Socket::Connect(const Peer& peer, int type, absl::Time until) {
  const int family = peer.address.ss_family;
  const int number = socket(family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (number < 0) return Failure(errno);
  Socket result{FileDescriptor(number)};
  const int on = 1;
  if (family != AF_UNIX) setsockopt(number, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  UnpaceIfLoopback(number, peer.address);
  if (connect(number, reinterpret_cast<const sockaddr*>(&peer.address), peer.size) == 0)
    return result;
  // From a Unix socket, EAGAIN means that it is not connecting.
  if (errno != EINPROGRESS) return Failure(errno);
  OCULA_RETURN_IF_ERROR(result.WaitFor(POLLOUT, until));
  int error = 0;
  socklen_t size = sizeof error;
  if (getsockopt(number, SOL_SOCKET, SO_ERROR, &error, &size) != 0) error = errno;
  if (error != 0) return Failure(error);
  return result;
}

absl::Status Socket::Send(std::span<iovec> parts, absl::Time until) const {
  while (!parts.empty()) {
    const msghdr message{.msg_iov = parts.data(),
                         .msg_iovlen = std::min<size_t>(parts.size(), IOV_MAX)};
    const ssize_t count = sendmsg(descriptor_.get(), &message, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count < 0) {
      OCULA_RETURN_IF_ERROR(WaitFor(POLLOUT, until));
      continue;
    }
    size_t sent = count;
    for (; !parts.empty() && sent >= parts.front().iov_len; parts = parts.subspan(1))
      sent -= parts.front().iov_len;
    if (sent == 0) continue;
    iovec& begun = parts.front();
    begun = {static_cast<std::byte*>(begun.iov_base) + sent, begun.iov_len - sent};
  }
  return absl::OkStatus();
}

absl::StatusOr<size_t> Socket::Receive(std::span<iovec> parts, absl::Time until) const {
  while (true) {
    msghdr message{.msg_iov = parts.data(), .msg_iovlen = parts.size()};
    const ssize_t count = recvmsg(descriptor_.get(), &message, MSG_DONTWAIT);
    if (count > 0) return count;
    if (count == 0) return absl::UnavailableError("the connection was closed");
    OCULA_RETURN_IF_ERROR(WaitFor(POLLIN, until));
  }
}

void Socket::AwaitSoon(absl::Time until) const {
  std::array waits{pollfd{descriptor_.get(), POLLIN}};
  Doze(waits, until - absl::Now());
}

absl::Status Socket::WaitFor(int16_t event, absl::Time until) const {
  if (errno != EAGAIN && errno != EINPROGRESS) return Failure(errno);
  while (true) {
    const absl::Duration left = until - absl::Now();
    if (left <= absl::ZeroDuration()) return absl::DeadlineExceededError("Deadline Exceeded");
    const timespec timeout = absl::ToTimespec(std::min(left, absl::Hours(1)));
    pollfd wanted{.fd = descriptor_.get(), .events = event};
    const int ready = ppoll(&wanted, 1, &timeout, nullptr);
    if (ready > 0) return absl::OkStatus();
    if (ready < 0 && errno != EINTR) return Failure(errno);
  }
}

}  // namespace ocula
