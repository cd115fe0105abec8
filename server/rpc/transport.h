#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "server/rpc/call.h"

namespace ocula::server {

// The gRPC server, with reflection. It hands each call to its route. For its owner's thread only.
class Transport {
 public:
  // Whatever the routes refer to must outlive Stop().
  static absl::StatusOr<std::unique_ptr<Transport>> Start(const std::vector<std::string>& addresses,
                                                          int64_t max_message_bytes,
                                                          std::vector<Route> routes);

  // Stops, with no grace, if that has not happened.
  virtual ~Transport() = default;

  // As given to Start(), with port 0 replaced by the real one.
  virtual const std::vector<std::string>& addresses() const = 0;

  // Refuses new calls, cancels those that outlast `grace`, and waits for their handlers to let go.
  virtual void Stop(absl::Duration grace) = 0;
};

}  // namespace ocula::server
