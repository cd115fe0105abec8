#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "ocula/client.h"

namespace grpc {
class Channel;
}

namespace ocula {

// The connections to the servers that an address names, and which of them gets each call. gRPC
// balances among a name's addresses, but has no list of names. Thread-safe.
class Replicas {
 public:
  struct Choice {
    grpc::Channel& channel;
    // If so, a call that fails with no reason probably reached a server.
    bool is_connected = false;
  };

  static absl::StatusOr<std::shared_ptr<Replicas>> Connect(const ClientOptions& options);

  // How many entries the list has.
  int size() const { return static_cast<int>(direct_.size()); }

  // The next that is ready. It waits a little for any that is connecting, and failing that gives
  // one that is not ready, which will say why.
  Choice Choose(absl::Time deadline);

 private:
  // These use only servers whose health is SERVING, unless the address can mean just one.
  std::vector<std::shared_ptr<grpc::Channel>> preferred_;
  std::vector<std::shared_ptr<grpc::Channel>> direct_;
  std::atomic<size_t> turn_ = 0;
};

}  // namespace ocula
