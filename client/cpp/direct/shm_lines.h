#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "client/cpp/direct/socket.h"
#include "client/cpp/envelope.h"

namespace ocula {

// Connections at the server's shared-memory socket, each for one call at a time, as shm_call.proto
// describes. Thread-safe.
class ShmLines {
 public:
  explicit ShmLines(std::string socket_path) : socket_path_(std::move(socket_path)) {}

  // A call through gRPC has named this region, and succeeded. Until then, there are no lines.
  void Learn(const std::string& handle);

  // Nothing if the server has not seen the call, which must then go through gRPC.
  std::optional<Ending> Call(const Outgoing& call);

 private:
  std::optional<Socket> TakeIdle();
  std::optional<Socket> Open(absl::Time deadline);

  const std::string socket_path_;

  std::mutex mutex_;
  std::vector<Socket> idle_;
  std::string handle_;
  absl::Time next_try_ = absl::InfinitePast();
};

}  // namespace ocula
