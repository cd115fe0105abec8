#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "server/rpc/call.h"

namespace ocula::server {

// grpc.health.v1.Health. Unlike gRPC's own implementation, it is NOT_SERVING from the first
// instant. Thread-safe; it must outlive the transport.
class Health {
 public:
  std::vector<Route> Routes();

  // Returns whether that is a change.
  bool SetReady(bool ready);
  // Likewise.
  bool SetLive(bool live);
  // Turns readiness off for good, and ends every Watch once it has been told.
  void Close();

 private:
  struct Watcher;

  int StatusOf(const std::string& service) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Check(Call& call, const std::string& service);
  void Watch(const std::shared_ptr<Call>& call, const std::string& service);
  void Update(const std::shared_ptr<Watcher>& watcher) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void UpdateAll() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  absl::Mutex mutex_;
  bool ready_ ABSL_GUARDED_BY(mutex_) = false;
  bool live_ ABSL_GUARDED_BY(mutex_) = true;
  bool closed_ ABSL_GUARDED_BY(mutex_) = false;
  std::set<std::shared_ptr<Watcher>> watchers_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace ocula::server
