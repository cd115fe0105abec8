#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "client/cpp/envelope.h"
#include "client/cpp/shm/shared_region.h"

namespace ocula {

// Connections at the server's shared-memory socket, each for one call at a time, as shm_call.proto
// describes. Thread-safe.
class ShmConnectionPool {
 public:
  // `region` is one that the call names. Nothing if the server has not seen the call, which must
  // then go through gRPC.
  std::optional<Ending> Call(const Outgoing& call, const SharedRegion& region);

 private:
  FileDescriptor TakeIdle();
  FileDescriptor Open(const SharedRegion& region, absl::Time deadline);

  std::mutex mutex_;
  std::vector<FileDescriptor> idle_;
  absl::Time next_try_ = absl::InfinitePast();
};

}  // namespace ocula
