#pragma once

#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "server/shm/connection.h"

namespace ocula::server {

// The connections at the shared-memory socket that carry calls, each with a thread. Thread-safe.
class ShmConnections {
 public:
  // It serves those of the routes that are unary. Whatever they refer to must outlive Stop().
  ShmConnections(const std::vector<Route>& routes, const std::string& socket_path);
  ShmConnections(const ShmConnections&) = delete;
  ShmConnections& operator=(const ShmConnections&) = delete;
  ~ShmConnections() { Stop(absl::InfinitePast()); }

  // Takes the socket, and tells its caller so, unless there is no room: UNAVAILABLE. Its calls
  // will have that Call::origin().
  absl::Status Adopt(FileDescriptor& socket, uint64_t origin);
  int64_t count() const;

  // Takes no more calls, cancels those that outlast `deadline`, and waits for their handlers.
  void Stop(absl::Time deadline);

 private:
  void Serve(std::unique_ptr<ShmConnection> connection);

  ShmConnection::Service service_;

  mutable absl::Mutex mutex_;
  std::set<ShmConnection*> connections_ ABSL_GUARDED_BY(mutex_);
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace ocula::server
