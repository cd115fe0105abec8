#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "server/rpc/call.h"
#include "server/rpc/credentials.h"
#include "server/rpc/idle_watch.h"
#include "server/rpc/quotas.h"
#include "server/rpc/read_turns.h"

namespace ocula::server {

struct AdmissionOptions {
  QuotaLimits quotas;
  std::shared_ptr<Credentials> credentials;
  // How long a request may take to arrive, or a large reply to be read.
  absl::Duration idle_timeout = absl::Minutes(1);
  absl::Duration slow_request = absl::Seconds(1);
};

// Stands between the transport and the handlers, so that none of them need think of tokens, memory,
// logging or shutdown. Thread-safe. It must outlive the transport.
class Admission {
 public:
  // Counts a call that had a token with a name.
  using CallerRecorder = std::function<void(const std::string& name, const absl::Status&)>;

  Admission(AdmissionOptions options, CallerRecorder record)
      : options_(std::move(options)),
        record_(std::move(record)),
        quotas_(options_.quotas),
        read_turns_(options_.quotas),
        idle_(options_.idle_timeout) {}

  Route Guard(ServiceRoute route);

  // Ends the streams that the tokens now in force would not have let in.
  void EndRevokedStreams();

  // The Call::origin() of each open stream of frames.
  std::set<uint64_t> StreamingOrigins();

  // Refuses new calls, and has each stream end with a status worth a retry once it has answered
  // what it took.
  void Close();
  // Returns when every accepted call has its answer, or at `deadline`.
  void AwaitAnswers(absl::Time deadline);

  const Quotas& quotas() const { return quotas_; }
  const ReadTurns& read_turns() const { return read_turns_; }

 private:
  class GuardedCall;

  std::vector<std::shared_ptr<GuardedCall>> AcceptedCalls();

  const AdmissionOptions options_;
  const CallerRecorder record_;
  Quotas quotas_;
  ReadTurns read_turns_;
  IdleWatch idle_;
  std::atomic<bool> draining_ = false;
  absl::Mutex mutex_;
  std::map<const GuardedCall*, std::weak_ptr<GuardedCall>> accepted_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace ocula::server
