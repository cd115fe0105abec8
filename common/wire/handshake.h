// The socket over which shared memory is handed to the server, as service.proto describes it.
#pragma once

#include <sys/un.h>

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "common/file_descriptor.h"

namespace ocula::wire {

// A space and a ticket may follow it.
inline constexpr absl::string_view kGreeting = "ocula/1";
// It comes before a region's handle.
inline constexpr absl::string_view kCallsGreeting = "ocula/1 calls ";
// How the answer starts.
inline constexpr absl::string_view kAccepted = "ok ";
inline constexpr absl::string_view kFull = "full ";
inline constexpr absl::string_view kRefused = "error ";

// Of a connection that carries calls.
inline constexpr size_t kMostPacketBytes = 64 << 10;

// An error calls the path `name`.
absl::StatusOr<sockaddr_un> SocketAddress(absl::string_view path,
                                          absl::string_view name = "shm_socket");
// A socket of the right type. `flags` are those of socket(2).
FileDescriptor NewSocket(int flags = 0);
// `where` is a path, or "@" and an abstract name. After a failure, errno says why.
bool Bind(const FileDescriptor& socket, absl::string_view where);
bool Connect(const FileDescriptor& socket, absl::string_view where);

struct Packet {
  std::string text;  // Empty if the peer has gone, or sent nothing in time.
  std::vector<FileDescriptor> descriptors;
};

// `descriptor` may be -1. These are thread-safe, and raise no signal.
bool SendPacket(const FileDescriptor& socket, absl::string_view text, int descriptor = -1);
Packet ReceivePacket(const FileDescriptor& socket);
// False if nothing has come by then, and the peer has not gone either.
bool AwaitPacket(const FileDescriptor& socket, absl::Time until);

}  // namespace ocula::wire
