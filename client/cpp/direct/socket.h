#pragma once

#include <sys/socket.h>
#include <sys/uio.h>

#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "common/file_descriptor.h"

namespace ocula {

struct Peer {
  // Reads the forms "ipv4:10.0.0.1:80", "ipv6:[::1]:80" and "unix:PATH". It looks no name up.
  static std::optional<Peer> Parse(absl::string_view text);

  sockaddr_storage address{};
  socklen_t size = 0;
};

// For bytes that are only sent, too.
inline iovec PartOf(const void* bytes, size_t count) {
  return {const_cast<void*>(bytes), count};  // NOLINT(cppcoreguidelines-pro-type-const-cast)
}

// A connected socket whose waits end at a given time, with DEADLINE_EXCEEDED. Every other error is
// UNAVAILABLE. For one thread at a time.
class Socket {
 public:
  // `type` is that of socket(2).
  static absl::StatusOr<Socket> Connect(const Peer& peer, int type, absl::Time until);
  explicit Socket(FileDescriptor descriptor) : descriptor_(std::move(descriptor)) {}
  Socket(Socket&&) noexcept = default;
  Socket& operator=(Socket&&) noexcept = default;
  // Closing would not be enough, since a forked child may have the descriptor too.
  ~Socket() {
    if (descriptor_) shutdown(descriptor_.get(), SHUT_RDWR);
  }

  // Sends all of `parts`, and changes them.
  absl::Status Send(std::span<iovec> parts, absl::Time until) const;
  // Fills `parts` in order with what has come, and returns the count, which is at least 1.
  absl::StatusOr<size_t> Receive(std::span<iovec> parts, absl::Time until) const;
  // As Doze(), until there is something to receive.
  void AwaitSoon(absl::Time until) const;

 private:
  // After a call that failed, returns when it is worth repeating.
  absl::Status WaitFor(int16_t event, absl::Time until) const;

  FileDescriptor descriptor_;
};

}  // namespace ocula
