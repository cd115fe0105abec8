#include "client/cpp/shared_region.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <cerrno>
#include <functional>

#include "absl/strings/strip.h"
#include "common/status.h"
#include "common/wire/handshake.h"

namespace ocula {
namespace {

absl::Status Unreachable(const std::string& path, absl::string_view cause) {
  return absl::UnavailableError(absl::StrCat("cannot share memory at ", path,
                                             "; is ocula-server running with that --shm_socket? (",
                                             cause, ")"));
}

absl::StatusOr<FileDescriptor> Connect(const std::string& path) {
  OCULA_ASSIGN_OR_RETURN(const sockaddr_un address, wire::SocketAddress(path));
  FileDescriptor connection = wire::NewSocket();
  const timeval patience{.tv_sec = 10};
  for (const int direction : {SO_RCVTIMEO, SO_SNDTIMEO})
    setsockopt(connection.get(), SOL_SOCKET, direction, &patience, sizeof patience);
  if (connect(connection.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0)
    return connection;
  return Unreachable(path, std::generic_category().message(errno));
}

}  // namespace

absl::StatusOr<std::shared_ptr<SharedRegion>> SharedRegion::Open(const std::string& socket_path,
                                                                 int64_t size) {
  OCULA_ASSIGN_OR_RETURN(FileDescriptor connection, Connect(socket_path));
  FileDescriptor memory(memfd_create("ocula", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (!memory || ftruncate(memory.get(), size) != 0 ||
      fcntl(memory.get(), F_ADD_SEALS, F_SEAL_SHRINK) != 0) {
    return absl::ErrnoToStatus(errno, "cannot make shared memory");
  }
  wire::SendPacket(connection, wire::kGreeting, memory.get());
  const std::string text = wire::ReceivePacket(connection).text;
  absl::string_view answer = text;
  if (absl::ConsumePrefix(&answer, wire::kFull)) return Exhausted(answer);
  if (absl::ConsumePrefix(&answer, wire::kRefused)) {
    return absl::FailedPreconditionError(
        absl::StrCat("the server refused shared memory: ", answer));
  }
  if (!absl::ConsumePrefix(&answer, wire::kAccepted)) return Unreachable(socket_path, "no answer");
  void* mapped = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, memory.get(), 0);
  if (mapped == MAP_FAILED) return absl::ErrnoToStatus(errno, "cannot map shared memory");
  return std::make_shared<SharedRegion>(std::make_shared<const FileDescriptor>(std::move(memory)),
                                        std::span(static_cast<std::byte*>(mapped), size),
                                        std::move(connection), std::string(answer));
}

SharedRegion::~SharedRegion() { munmap(bytes_.data(), bytes_.size()); }

absl::StatusOr<std::shared_ptr<const ForkSafeMapping>> SharedRegion::Mapping() {
  const std::lock_guard lock(mutex_);
  if (mapping_ == nullptr || !mapping_->is_shared()) {
    OCULA_ASSIGN_OR_RETURN(mapping_, ForkSafeMapping::Of(file_, bytes_.size()));
  }
  return mapping_;
}

std::optional<int64_t> SharedRegion::OffsetOf(const Tensor& tensor) {
  const std::lock_guard lock(mutex_);
  if (mapping_ == nullptr || !mapping_->is_shared() || !tensor.is_packed()) return std::nullopt;
  const std::byte *const start = tensor.row(0), *const first = mapping_->bytes().data();
  if (std::less<>()(start, first) ||
      std::greater<>()(start + tensor.spec().bytes(), first + bytes_.size())) {
    return std::nullopt;
  }
  return start - first;
}

std::shared_ptr<SharedRegion> SharedRegion::Use() {
  const std::lock_guard lock(mutex_);
  // The server says nothing more, so anything to read means that it has gone.
  pollfd news{connection_.get(), POLLIN};
  if (!connection_ || poll(&news, 1, 0) > 0) return nullptr;
  ++users_;
  return {this, [self = shared_from_this()](SharedRegion* /*used*/) { --self->users_; }};
}

std::optional<int64_t> SharedRegion::Allocate(int64_t size) {
  const std::lock_guard lock(mutex_);
  return ranges_.Allocate(size);
}

void SharedRegion::Free(int64_t offset, int64_t size) {
  const std::lock_guard lock(mutex_);
  if (size > 0) ranges_.Free(offset, size);
}

bool SharedRegion::CloseIfIdle() {
  const std::lock_guard lock(mutex_);
  const bool is_idle = users_ == 0;
  if (is_idle) HangUp();
  return is_idle;
}

void SharedRegion::Close() {
  const std::lock_guard lock(mutex_);
  HangUp();
}

void SharedRegion::HangUp() {
  shutdown(connection_.get(), SHUT_RDWR);  // A forked child may have the descriptor too.
  connection_ = FileDescriptor();
}

}  // namespace ocula
