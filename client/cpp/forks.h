// What a fork does to clients. gRPC's library cannot work in a child if it was running in the
// parent, so such a child's calls fail at once, and it leaves the parent's objects alone.
// Everything here is thread-safe.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <span>

#include "absl/status/statusor.h"
#include "common/file_descriptor.h"

namespace ocula {

// FAILED_PRECONDITION, with the remedy, in such a child.
absl::Status CheckNotForked();

// The same object, which such a child never destroys: that would speak on the parent's connections,
// or wait for its threads.
template <typename T>
std::shared_ptr<T> LeftToParent(std::shared_ptr<T> object) {
  T* const plain = object.get();
  return {plain, [held = new std::shared_ptr<T>(std::move(object))](T* /*object*/) {
            if (CheckNotForked().ok()) delete held;
          }};
}

// A whole file, mapped for as long as this lives. It is shared until a fork, and from then on
// copied on write, as ordinary memory is. Its pages still show the file until they are written, so
// the ranges that were in use must never be reused.
class ForkSafeMapping {
 public:
  static absl::StatusOr<std::shared_ptr<const ForkSafeMapping>> Of(
      std::shared_ptr<const FileDescriptor> file, size_t size);

  ForkSafeMapping(std::shared_ptr<const FileDescriptor> file, std::span<std::byte> bytes)
      : file_(std::move(file)), bytes_(bytes) {}
  ForkSafeMapping(const ForkSafeMapping&) = delete;
  ForkSafeMapping& operator=(const ForkSafeMapping&) = delete;
  ~ForkSafeMapping();

  std::span<std::byte> bytes() const { return bytes_; }
  bool is_shared() const { return is_shared_; }

  // For the fork's handler. Nothing is copied, and other threads may use the memory meanwhile.
  void MakePrivate();

 private:
  std::shared_ptr<const FileDescriptor> file_;
  const std::span<std::byte> bytes_;
  std::atomic<bool> is_shared_ = true;
};

}  // namespace ocula
