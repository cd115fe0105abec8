#pragma once

#include <algorithm>
#include <optional>
#include <random>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "ocula/error_reason.h"

namespace ocula {

// Whether and when to repeat one call, by the rules in service.proto. Not thread-safe.
class Retries {
 public:
  explicit Retries(int budget) : left_(budget) {}

  // How long to wait before the next attempt, or nothing if `failure` is final. `hint` is the
  // server's least wait, and `remaining` the time until the call's deadline.
  std::optional<absl::Duration> PauseAfter(const absl::Status& failure, absl::Duration hint,
                                           absl::Duration remaining) {
    if (left_ <= 0 || !IsWorthRepeating(failure)) return std::nullopt;
    --left_;
    // Jitter goes on top of the hint, or callers refused together would come back together.
    std::random_device random;
    const absl::Duration pause = hint + backoff_ * std::uniform_real_distribution(0.5, 1.0)(random);
    backoff_ = std::min(2 * backoff_, kLongestBackoff);
    return pause < remaining ? std::optional(pause) : std::nullopt;
  }

 private:
  static constexpr absl::Duration kLongestBackoff = absl::Seconds(2);

  bool IsWorthRepeating(const absl::Status& failure) {
    if (!absl::IsUnavailable(failure)) return false;
    const std::string reason = ReasonOf(failure);
    if (reason == kDeviceLost) return !std::exchange(lost_device_, true);
    restarting_ |= reason == kShuttingDown;
    // Without a reason the server is absent, which is worth waiting out only during a restart.
    return !reason.empty() || restarting_;
  }

  int left_;
  absl::Duration backoff_ = absl::Milliseconds(25);
  bool lost_device_ = false;
  bool restarting_ = false;
};

}  // namespace ocula
