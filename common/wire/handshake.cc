#include "common/wire/handshake.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "absl/time/clock.h"
#include "common/status.h"

namespace ocula::wire {
namespace {

// Room for two descriptors, so that one too many is seen. The kernel closes any beyond.
struct alignas(cmsghdr) Control : std::array<char, CMSG_SPACE(2 * sizeof(int))> {};

template <auto kCall>
bool CallWithAddress(const FileDescriptor& socket, absl::string_view where) {
  absl::StatusOr<sockaddr_un> address = SocketAddress(where);
  errno = ENAMETOOLONG;
  if (!address.ok()) return false;
  if (address->sun_path[0] == '@') address->sun_path[0] = 0;
  const socklen_t size = offsetof(sockaddr_un, sun_path) + where.size();
  return kCall(socket.get(), reinterpret_cast<const sockaddr*>(&*address), size) == 0;
}

}  // namespace

bool Bind(const FileDescriptor& socket, absl::string_view where) {
  return CallWithAddress<bind>(socket, where);
}

bool Connect(const FileDescriptor& socket, absl::string_view where) {
  return CallWithAddress<connect>(socket, where);
}

bool AwaitPacket(const FileDescriptor& socket, absl::Time until) {
  pollfd wanted{socket.get(), POLLIN};
  for (absl::Duration left; (left = until - absl::Now()) > absl::ZeroDuration();) {
    const timespec timeout = absl::ToTimespec(std::min(left, absl::Hours(1)));
    if (ppoll(&wanted, 1, &timeout, nullptr) > 0) return true;
  }
  return false;
}

absl::StatusOr<sockaddr_un> SocketAddress(absl::string_view path, absl::string_view name) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.size() >= sizeof address.sun_path) {
    return Invalid(name, " has ", path.size(), " bytes; a socket's path may have ",
                   sizeof address.sun_path - 1);
  }
  path.copy(address.sun_path, path.size());
  return address;
}

FileDescriptor NewSocket(int flags) {
  return FileDescriptor(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | flags, 0));
}

bool SendPacket(const FileDescriptor& socket, absl::string_view text, int descriptor) {
  std::string bytes(text);
  iovec span{bytes.data(), bytes.size()};
  msghdr message{.msg_iov = &span, .msg_iovlen = 1};
  Control control{};
  if (descriptor >= 0) {
    message.msg_control = control.data();
    message.msg_controllen = CMSG_SPACE(sizeof descriptor);
    const cmsghdr header{CMSG_LEN(sizeof descriptor), SOL_SOCKET, SCM_RIGHTS};
    std::memcpy(control.data(), &header, sizeof header);
    std::memcpy(control.data() + CMSG_LEN(0), &descriptor, sizeof descriptor);
  }
  return TEMP_FAILURE_RETRY(sendmsg(socket.get(), &message, MSG_NOSIGNAL)) >= 0;
}

Packet ReceivePacket(const FileDescriptor& socket) {
  Packet packet{std::string(1024, 0)};
  iovec span{packet.text.data(), packet.text.size()};
  Control control{};
  msghdr message{.msg_iov = &span,
                 .msg_iovlen = 1,
                 .msg_control = control.data(),
                 .msg_controllen = control.size()};
  const ssize_t count = TEMP_FAILURE_RETRY(recvmsg(socket.get(), &message, MSG_CMSG_CLOEXEC));
  if (count < 0) return {};
  packet.text.resize(count);
  const cmsghdr* header = CMSG_FIRSTHDR(&message);
  if (header == nullptr || header->cmsg_level != SOL_SOCKET || header->cmsg_type != SCM_RIGHTS)
    return packet;
  for (size_t at = CMSG_LEN(0); at + sizeof(int) <= header->cmsg_len; at += sizeof(int)) {
    int descriptor = -1;
    std::memcpy(&descriptor, control.data() + at, sizeof descriptor);
    packet.descriptors.emplace_back(descriptor);
  }
  return packet;
}

}  // namespace ocula::wire
