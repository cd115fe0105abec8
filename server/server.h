// Puts the devices, the engine, gRPC and the metrics together.
#pragma once

#include <atomic>
#include <mutex>
#include <string>

#include "absl/status/status.h"
#include "absl/synchronization/notification.h"
#include "engine/core/device.h"
#include "server/flags.h"

namespace ocula::server {

// Asks Serve() to end. The first cause given is the one that it returns. Thread-safe.
class StopRequest {
 public:
  void Raise(const absl::Status& cause) {
    std::call_once(once_, [&] {
      cause_ = cause;
      raised_.Notify();
    });
  }

  absl::Status Wait() const {
    raised_.WaitForNotification();
    return cause_;
  }

 private:
  std::once_flag once_;
  absl::Status cause_;
  absl::Notification raised_;
};

// Serves until `stop` is raised or no device is left. Errors say what to do. Setting
// `is_reload_asked` has it read its tokens and TLS files again.
absl::Status Serve(const Config& config, StopRequest& stop, std::atomic<bool>& is_reload_asked);

// One line about a device.
std::string Describe(const engine::DeviceDescription& device);

}  // namespace ocula::server
