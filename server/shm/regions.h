#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/file_descriptor.h"
#include "ocula/tensor.h"

namespace ocula::server {

struct SharedMemoryOptions {
  std::string socket;  // Empty turns shared memory off.
  int max_regions = 256;
  int64_t max_bytes = int64_t{8} << 30;
};

// The regions that callers have shared, by handle. A region stays mapped, and counts against the
// limits, until its connection has closed and no call is using it.
//
// The const members are thread-safe. The rest may call a driver, and is for one thread.
class Regions {
 public:
  // Makes transfers quick for as long as its result lives.
  using Pinner = std::function<std::shared_ptr<const void>(std::span<std::byte>)>;

  Regions(SharedMemoryOptions options, Pinner pin)
      : options_(std::move(options)), pin_(std::move(pin)) {}

  // Errors name the fields of an ocula.v1.SharedRange.
  absl::StatusOr<WritableBytes> Find(const std::string& handle, int64_t offset,
                                     int64_t length) const;
  // Whether it has been found, which takes a call that the server has let in.
  bool WasNamed(const std::string& handle) const;
  int64_t count() const;
  int64_t bytes() const;

  // Returns the handle. The error is UNAVAILABLE if the region might fit later.
  absl::StatusOr<std::string> Add(const FileDescriptor& memory);
  void Remove(const std::string& handle);
  // Unmaps the removed regions that calls have let go of. True if any are left.
  bool Sweep();

  const SharedMemoryOptions& options() const { return options_; }

 private:
  struct Region;

  absl::Status CheckRoom(int64_t size) const;

  const SharedMemoryOptions options_;
  const Pinner pin_;
  std::vector<std::shared_ptr<Region>> removed_;

  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Region>> by_handle_;
  int64_t count_ = 0;
  int64_t bytes_ = 0;
};

}  // namespace ocula::server
