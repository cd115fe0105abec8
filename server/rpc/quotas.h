// What the server holds for its callers, and the limits on that.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "common/request_context.h"

namespace ocula::server {

struct QuotaLimits {
  int64_t max_message_bytes = int64_t{512} << 20;
  int64_t max_host_bytes = int64_t{4} << 30;
  int max_streams = 256;
  int max_waiting_reads = 1024;
};

// Shares host memory and places for streams. When one runs out, the newest calls of whoever has
// most give way, and what they hold is free for others at once, though they take a moment to end.
// Thread-safe. It must outlive its accounts.
class Quotas {
 public:
  struct Terms {
    Caller caller;
    // A stream gives its bytes back as it goes, so they never make a request hopeless.
    bool is_stream = false;
    // Ends the call. It is called at most once, from any thread, under no lock.
    std::function<void(const absl::Status&)> give_way;
  };

  // What one call holds. Its leases keep it alive.
  class Account {
    friend class Quotas;

    Terms terms_;
    int64_t bytes_ = 0;
    int64_t streams_ = 0;
    // Of other leases' bytes, those that the reply has taken over, and that stay when they end.
    int64_t passed_to_reply_ = 0;
    bool is_displaced_ = false;
  };

  explicit Quotas(const QuotaLimits& limits) : limits_(limits) {}

  std::shared_ptr<Account> Open(Terms terms);

  // RESOURCE_EXHAUSTED if `what` could never fit, and overload if it does not now.
  absl::StatusOr<Lease> Reserve(const std::shared_ptr<Account>& account, absl::string_view what,
                                int64_t bytes);
  // The same for a reply, which takes the place of what was reserved to make it. An account
  // has one at a time.
  absl::StatusOr<Lease> ReserveReply(const std::shared_ptr<Account>& account, int64_t bytes);
  absl::StatusOr<Lease> OpenStream(const std::shared_ptr<Account>& account);
  // From now on it gives way to nobody. False if it already has.
  bool Protect(Account& account);

  const QuotaLimits& limits() const { return limits_; }
  int64_t bytes() const;
  int64_t displaced_calls() const { return displaced_calls_; }

 private:
  struct Resource {
    FairShare share;
    int64_t limit = 0;
    int64_t Account::* held = nullptr;
    const char* flag = nullptr;
  };

  // Null if there is no room.
  Lease Take(const std::shared_ptr<Account>& account, Resource& resource, int64_t amount,
             bool is_reply);
  void GiveBack(Account& account, Resource& resource, int64_t amount, bool is_reply);
  // Those that must give way, or nothing if that would not be fair, or enough.
  std::optional<std::vector<Account*>> WhoMakesRoom(const Resource& resource, Caller asker,
                                                    int64_t amount) const;
  absl::StatusOr<Lease> TakeBytes(const std::shared_ptr<Account>& account, absl::string_view what,
                                  int64_t bytes, bool is_reply);
  int64_t BytesOf(const Account& account) const;

  const QuotaLimits limits_;
  std::atomic<int64_t> displaced_calls_ = 0;

  mutable std::mutex mutex_;
  Resource bytes_{{}, limits_.max_host_bytes, &Account::bytes_, "max_host_bytes"};
  Resource streams_{{}, limits_.max_streams, &Account::streams_, "max_streams"};
  std::list<Account*> accounts_;  // Newest first.
};

}  // namespace ocula::server
