#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "client/cpp/forks.h"
#include "common/file_descriptor.h"
#include "common/range_allocator.h"
#include "ocula/tensor.h"
#include "ocula/v1/shm_call.pb.h"

namespace ocula {

// Memory that a server has mapped too, and the connection that keeps its handle alive. Thread-safe.
class SharedRegion : public std::enable_shared_from_this<SharedRegion> {
 public:
  // An offer may have only a socket. RESOURCE_EXHAUSTED if either side has no room, and
  // UNAVAILABLE if the server cannot be reached in time.
  static absl::StatusOr<std::shared_ptr<SharedRegion>> Open(v1::OfferSharedMemoryResponse offer,
                                                            int64_t size, absl::Time until);

  SharedRegion(std::shared_ptr<const FileDescriptor> file, std::span<std::byte> bytes,
               FileDescriptor connection, v1::OfferSharedMemoryResponse offer)
      : file_(std::move(file)),
        bytes_(bytes),
        offer_(std::move(offer)),
        is_vouched_for_(!offer_.ticket().empty()),
        connection_(std::move(connection)),
        ranges_(std::ssize(bytes)) {}
  SharedRegion(const SharedRegion&) = delete;
  SharedRegion& operator=(const SharedRegion&) = delete;
  ~SharedRegion();

  // For the client's own copying. Callers get their memory through Mapping().
  std::span<std::byte> bytes() const { return bytes_; }
  const std::string& handle() const { return offer_.handle(); }
  const std::string& socket() const { return offer_.socket(); }

  // Whether the server knows from gRPC whose it is, and so takes calls on the socket.
  bool is_vouched_for() const { return is_vouched_for_; }
  void Vouch() { is_vouched_for_ = true; }

  // One that shows all that has been written to the region so far.
  absl::StatusOr<std::shared_ptr<const ForkSafeMapping>> Mapping();
  // Where the tensor starts, if it is packed and the server sees it here.
  std::optional<int64_t> OffsetOf(const Tensor& tensor);

  // Keeps the region open for as long as the result is held. Null if the server has let go of it,
  // or it was closed.
  std::shared_ptr<SharedRegion> Use();
  // The offset of a range, if there is room.
  std::optional<int64_t> Allocate(int64_t size);
  // Any part of such a range, once neither the server nor a result can be using it.
  void Free(int64_t offset, int64_t size);
  // Lets the server unmap it, unless it is in use. Results in it stay valid, and the rest of its
  // memory goes back to the system.
  bool CloseIfIdle();
  // The same, whoever uses it.
  void Close();

 private:
  // These two need the mutex.
  void HangUp();
  void ReleaseGaps() const;

  const std::shared_ptr<const FileDescriptor> file_;
  const std::span<std::byte> bytes_;
  const v1::OfferSharedMemoryResponse offer_;
  std::atomic<bool> is_vouched_for_;

  std::mutex mutex_;
  FileDescriptor connection_;
  RangeAllocator ranges_;
  std::shared_ptr<const ForkSafeMapping> mapping_;
  std::atomic<int> users_ = 0;  // It falls without the lock, which a forked child may find held.
};

}  // namespace ocula
