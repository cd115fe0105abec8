#include "common/poll_briefly.h"

#include <algorithm>
#include <atomic>
#include <chrono>

namespace ocula {

void PollBriefly(std::span<pollfd> waits, absl::Duration longest) {
  using Clock = std::chrono::steady_clock;
  constexpr timespec kNap{.tv_nsec = 50'000};
  static std::atomic_flag is_taken;
  if (longest <= absl::ZeroDuration() || is_taken.test_and_set()) return;
  const Clock::time_point end =
      Clock::now() + absl::ToChronoNanoseconds(std::min(longest, absl::Milliseconds(5)));
  while (ppoll(waits.data(), waits.size(), &kNap, nullptr) == 0 && Clock::now() < end) continue;
  is_taken.clear();
}

}  // namespace ocula
