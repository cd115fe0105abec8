#pragma once

#include <functional>
#include <vector>

#include "engine/core/job.h"
#include "engine/core/plan.h"

namespace ocula::engine {

// Which of one device's known-answer checks have passed, and so which jobs may run. Not
// thread-safe.
class WarmUp {
 public:
  struct Check {
    enum class State : uint8_t { kWaiting, kStarted, kPassed };

    const KnownAnswer* known = nullptr;
    Plan plan;
    State state = State::kWaiting;
  };

  WarmUp() = default;
  // The checks stay where they are for as long as it lives.
  explicit WarmUp(std::vector<Check> checks) : checks_(std::move(checks)) {}

  const std::vector<Check>& checks() const { return checks_; }
  bool is_done() const { return passed_ == checks_.size(); }
  bool is_core_done() const;
  bool has_started_check() const;

  // Those that must pass before a job with this plan runs.
  std::vector<const Check*> AwaitedBy(const Plan& plan) const;

  // Marks the waiting checks that `is_chosen` accepts as started, and returns their indices.
  std::vector<size_t> Start(const std::function<bool(const Plan&)>& is_chosen);
  void Pass(size_t index);

 private:
  std::vector<Check> checks_;
  size_t passed_ = 0;
};

}  // namespace ocula::engine
