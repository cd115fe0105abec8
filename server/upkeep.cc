#include "server/upkeep.h"

#include "server/log.h"

namespace ocula::server {

Upkeep::~Upkeep() {
  stopping_.Notify();
  thread_.join();
}

void Upkeep::Run() {
  constexpr absl::Duration kTick = absl::Milliseconds(100);
  constexpr int kTicksPerRound = 5;
  for (int tick = 0; !stopping_.WaitForNotificationWithTimeout(kTick);
       tick = (tick + 1) % kTicksPerRound) {
    const bool is_asked = setting_.is_reload_asked.exchange(false);
    if ((is_asked || tick == 0) && setting_.credentials.Refresh(is_asked)) {
      setting_.regions.Revoke(*setting_.credentials.tokens());
      setting_.admission.EndRevokedStreams();
    }
    if (tick != 0) continue;
    CheckLiveness();
    setting_.contents.DropExpired();
  }
}

void Upkeep::CheckLiveness() {
  const auto now = std::chrono::steady_clock::now();
  const absl::Status serving = setting_.transport.Check();
  if (serving.ok()) last_served_ = now;
  const bool is_live = absl::FromChrono(now - last_served_) <= setting_.patience;
  if (!setting_.health.SetLive(is_live)) return;
  if (is_live) return Log(Severity::kInfo, "the server can serve again");
  Log(Severity::kError, "liveness fails, since the server has been unable to serve for ",
      absl::FormatDuration(setting_.patience), ": ", serving.message());
}

}  // namespace ocula::server
