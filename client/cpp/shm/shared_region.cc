#include "client/cpp/shm/shared_region.h"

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

}  // namespace

absl::StatusOr<std::shared_ptr<SharedRegion>> SharedRegion::Open(
    v1::OfferSharedMemoryResponse offer, int64_t size, absl::Time until) {
  OCULA_RETURN_IF_ERROR(wire::SocketAddress(offer.socket()).status());
  FileDescriptor connection = wire::NewSocket(SOCK_NONBLOCK);
  if (!wire::Connect(connection, offer.socket()))
    return Unreachable(offer.socket(), std::generic_category().message(errno));
  FileDescriptor memory(memfd_create("ocula", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (!memory || ftruncate(memory.get(), size) != 0 ||
      fcntl(memory.get(), F_ADD_SEALS, F_SEAL_SHRINK) != 0) {
    return Exhausted("cannot make shared memory");
  }
  const bool was_offered = !offer.ticket().empty();
  wire::SendPacket(connection,
                   absl::StrCat(wire::kGreeting, was_offered ? " " : "", offer.ticket()),
                   memory.get());
  const std::string text =
      wire::AwaitPacket(connection, until) ? wire::ReceivePacket(connection).text : "";
  absl::string_view answer = text;
  if (absl::ConsumePrefix(&answer, wire::kFull)) return Exhausted(answer);
  if (absl::ConsumePrefix(&answer, wire::kRefused)) {
    return absl::FailedPreconditionError(
        absl::StrCat("the server refused shared memory: ", answer));
  }
  if (!absl::ConsumePrefix(&answer, wire::kAccepted) || (was_offered && answer != offer.handle()))
    return Unreachable(offer.socket(), "no answer");
  offer.set_handle(std::string(answer));
  void* mapped = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, memory.get(), 0);
  if (mapped == MAP_FAILED) return Exhausted("cannot map shared memory");
  return std::make_shared<SharedRegion>(std::make_shared<const FileDescriptor>(std::move(memory)),
                                        std::span(static_cast<std::byte*>(mapped), size),
                                        std::move(connection), std::move(offer));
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
  if (!connection_) ReleaseGaps();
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
  ReleaseGaps();
}

void SharedRegion::ReleaseGaps() const {
  for (const auto& [start, end] : ranges_.gaps())
    fallocate(file_->get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, start, end - start);
}

}  // namespace ocula
