#pragma once

#include <sys/socket.h>

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/file_descriptor.h"
#include "ocula/tensor.h"
#include "ocula/v1/shm_call.pb.h"
#include "server/rpc/call.h"

namespace ocula::server {

struct SharedMemoryOptions {
  bool is_abstract() const { return socket.starts_with('@'); }

  std::string socket;  // A path, or "@" and an abstract name. Empty turns shared memory off.
  int max_regions = 256;
  int64_t max_bytes = int64_t{2} << 30;
  // How long a region that was offered is kept while its caller needs little or none of it.
  absl::Duration idle_timeout = absl::Minutes(1);
};

// Text that cannot be guessed.
std::string NewSecret();

// The regions that callers have shared, by handle. A region stays mapped, and counts against the
// limits, until its connection has closed and no call is using it. It belongs to the caller that
// was offered it, or else to the one whose call first names it, and until then to its process.
// When room runs out, the newest region of whoever has most gives way. None is taken from a client
// with an open stream, whose unread frames may lie there.
//
// Offer() and the const members are thread-safe. The rest may call a driver, and is for one thread.
class Regions {
 public:
  // Makes transfers quick for as long as its result lives.
  using Pinner = std::function<std::shared_ptr<const void>(std::span<std::byte>)>;

  // As Admission::StreamingOrigins().
  using Streamers = std::function<std::set<uint64_t>()>;

  Regions(SharedMemoryOptions options, Pinner pin, Streamers streamers)
      : options_(std::move(options)), pin_(std::move(pin)), streamers_(std::move(streamers)) {}

  // Empty if shared memory is off.
  v1::OfferSharedMemoryResponse Offer(const AdmittedCall& call);

  // Errors name the range's fields.
  absl::StatusOr<WritableBytes> Find(const AdmittedCall& call, const v1::SharedRange& range) const;
  // That of the call that was offered it or first named it, if any has.
  std::optional<uint64_t> OriginOf(const std::string& handle) const;
  // False once it has been removed, has given way, or was revoked.
  bool Has(const std::string& handle) const;
  // Withdraws those that were named under a grant that no longer holds.
  void Revoke(const Tokens& tokens) const;
  int64_t count() const;
  int64_t bytes() const;

  // Returns the handle. Only a socket with a path may go without a ticket. The error is UNAVAILABLE
  // if the region might fit later.
  absl::StatusOr<std::string> Add(const FileDescriptor& memory, const ucred& process,
                                  absl::string_view ticket);
  void WithdrawIdle();
  void Remove(const std::string& handle);
  // Unmaps the removed regions that calls have let go of. True if any are left.
  bool Sweep();

  const SharedMemoryOptions& options() const { return options_; }

 private:
  struct Region;

  struct Owner {
    Caller caller;
    std::shared_ptr<const Grant> grant;  // Null until a call has shown who it is.
    uint64_t origin = 0;
  };

  struct OpenOffer {
    std::string ticket;
    std::string handle;
    Owner owner;
  };

  // These three need the mutex.
  absl::StatusOr<OpenOffer> Redeem(absl::string_view ticket, const ucred& process);
  Caller CallerOf(const ucred& process) const;
  absl::Status MakeRoom(Caller asker, int64_t size, bool was_offered,
                        const std::set<uint64_t>& streamers);

  const SharedMemoryOptions options_;
  const Pinner pin_;
  const Streamers streamers_;
  std::vector<std::shared_ptr<Region>> removed_;

  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Region>> by_handle_;
  mutable std::deque<OpenOffer> offers_;
  int64_t added_ = 0;
  int64_t count_ = 0;
  int64_t bytes_ = 0;
};

}  // namespace ocula::server
