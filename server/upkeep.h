#pragma once

#include <atomic>
#include <thread>

#include "absl/synchronization/notification.h"
#include "engine/core/content_cache.h"
#include "server/rpc/admission.h"
#include "server/rpc/health.h"
#include "server/rpc/transport.h"
#include "server/shm/regions.h"

namespace ocula::server {

// A thread that keeps the credentials up with their files, and liveness with the transport, and
// drops cached content that has expired. All that it refers to must outlive it.
class Upkeep {
 public:
  struct Setting {
    Credentials& credentials;
    std::atomic<bool>& is_reload_asked;
    Admission& admission;
    const Regions& regions;
    Transport& transport;
    Health& health;
    engine::ContentCache& contents;
    // How long the transport may be unable to serve before liveness fails.
    absl::Duration patience;
  };

  explicit Upkeep(const Setting& setting) : setting_(setting), thread_([this] { Run(); }) {}
  Upkeep(const Upkeep&) = delete;
  Upkeep& operator=(const Upkeep&) = delete;
  ~Upkeep();

 private:
  void Run();
  void CheckLiveness();

  const Setting setting_;
  std::chrono::steady_clock::time_point last_served_ = std::chrono::steady_clock::now();
  absl::Notification stopping_;
  std::thread thread_;
};

}  // namespace ocula::server
