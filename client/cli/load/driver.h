// Repeating one call from many threads, and timing it.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/load/tally.h"
#include "ocula/client.h"

namespace ocula::cli {

struct Answer {
  Report report;
  std::vector<Tensor> results;
};

// Makes the call once. It must be thread-safe.
using LoadCall = std::function<absl::StatusOr<Answer>(const Client&)>;

// A video for each caller to stream. Its two frames take turns, and each counts as a call.
struct LoadVideo {
  FlowStreamOptions options;
  std::array<Tensor, 2> frames;
  std::array<Tensor, 2> flows;  // To each frame from the other, by single calls.
};

struct Load {
  LoadCall call;
  std::optional<LoadVideo> video;  // If set, it is streamed instead.
};

struct LoadPlan {
  // The most calls in flight. Each caller is a thread.
  int callers = 1;
  // Calls a second, which makes the loop open: calls are due whatever became of earlier ones, and
  // their latency counts from then. In a closed loop, a caller calls again when it is answered.
  std::optional<double> rate;
  // The fraction by which an open loop's intervals may differ from their mean.
  double jitter = 0;
  // It ends at the first of these bounds.
  std::optional<int64_t> calls;
  std::optional<absl::Duration> duration;
};

// Shares the callers among `clients`, and returns when every call that was sent has ended.
absl::StatusOr<Tally> DriveLoad(const LoadPlan& plan, std::span<const Client> clients,
                                const Load& load, const Answer& expected);

}  // namespace ocula::cli
