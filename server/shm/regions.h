#pragma once

#include <sys/socket.h>

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/file_descriptor.h"
#include "ocula/tensor.h"
#include "server/rpc/call.h"

namespace ocula::server {

struct SharedMemoryOptions {
  std::string socket;  // Empty turns shared memory off.
  int max_regions = 256;
  int64_t max_bytes = int64_t{8} << 30;
};

// The regions that callers have shared, by handle. A region stays mapped, and counts against the
// limits, until its connection has closed and no call is using it. It belongs to the caller whose
// call first names it, and until then to its process. When room runs out, the newest region of
// whoever has most gives way.
//
// The const members are thread-safe. The rest may call a driver, and is for one thread.
class Regions {
 public:
  // Makes transfers quick for as long as its result lives.
  using Pinner = std::function<std::shared_ptr<const void>(std::span<std::byte>)>;

  Regions(SharedMemoryOptions options, Pinner pin)
      : options_(std::move(options)), pin_(std::move(pin)) {}

  // Errors name the range's fields.
  absl::StatusOr<WritableBytes> Find(const AdmittedCall& call, const v1::SharedRange& range) const;
  // That of the call that first named it, if any has.
  std::optional<uint64_t> OriginOf(const std::string& handle) const;
  // False once it has been removed, has given way, or was revoked.
  bool Has(const std::string& handle) const;
  // Withdraws those that were named under a grant that no longer holds.
  void Revoke(const Tokens& tokens) const;
  int64_t count() const;
  int64_t bytes() const;

  // Returns the handle. The error is UNAVAILABLE if the region might fit later.
  absl::StatusOr<std::string> Add(const FileDescriptor& memory, const ucred& process);
  void Remove(const std::string& handle);
  // Unmaps the removed regions that calls have let go of. True if any are left.
  bool Sweep();

  const SharedMemoryOptions& options() const { return options_; }

 private:
  struct Region;

  // These two need the mutex.
  Caller CallerOf(const ucred& process) const;
  absl::Status MakeRoom(Caller asker, int64_t size);

  const SharedMemoryOptions options_;
  const Pinner pin_;
  std::vector<std::shared_ptr<Region>> removed_;

  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Region>> by_handle_;
  int64_t added_ = 0;
  int64_t count_ = 0;
  int64_t bytes_ = 0;
};

}  // namespace ocula::server
