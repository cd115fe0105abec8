#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <thread>

#include "absl/synchronization/mutex.h"
#include "client/cpp/direct/http2_line.h"
#include "client/cpp/envelope.h"

namespace ocula {

// Connections to one server, each for one large call at a time. gRPC's own would copy a reply once
// more, often on another core than its caller's. Thread-safe.
class BulkLines {
 public:
  // `address` is the caller's name for the server.
  explicit BulkLines(const std::string& address);
  BulkLines(const BulkLines&) = delete;
  BulkLines& operator=(const BulkLines&) = delete;
  ~BulkLines();

  // Where a call through gRPC found the server. Until that is known, there are no lines.
  void Learn(absl::string_view peer);

  // Nothing if the server has not begun on the call, which must then go through gRPC.
  std::optional<Ending> Call(const Outgoing& call);

 private:
  struct Idle {
    std::unique_ptr<Http2Line> line;
    absl::Time since;
  };

  std::unique_ptr<Http2Line> TakeOrOpen(absl::Time deadline);
  void Keep(std::unique_ptr<Http2Line> line);
  void CloseIdleLines();

  const std::string authority_;

  absl::Mutex mutex_;
  std::optional<Peer> peer_ ABSL_GUARDED_BY(mutex_);
  std::deque<Idle> idle_ ABSL_GUARDED_BY(mutex_);  // The oldest is first.
  int calls_ ABSL_GUARDED_BY(mutex_) = 0;
  bool closed_ ABSL_GUARDED_BY(mutex_) = false;
  std::jthread closer_;  // Started under the mutex.
};

}  // namespace ocula
