#include "engine/schedule/warm_up.h"

#include <algorithm>

namespace ocula::engine {
namespace {

using State = WarmUp::Check::State;

bool Uses(const Plan& plan, const std::string& family) {
  const std::string folder = family + "/";
  return std::ranges::any_of(plan.kernels, [&](const KernelSpec& kernel) {
    return std::ranges::any_of(kernel.program.files,
                               [&](const std::string& file) { return file.starts_with(folder); });
  });
}

}  // namespace

bool WarmUp::is_core_done() const {
  return std::ranges::all_of(checks_, [](const Check& check) {
    return check.state == State::kPassed || !check.known->families.empty();
  });
}

bool WarmUp::has_started_check() const {
  return std::ranges::count(checks_, State::kStarted, &Check::state) > 0;
}

std::vector<const WarmUp::Check*> WarmUp::AwaitedBy(const Plan& plan) const {
  std::vector<const Check*> awaited;
  for (const Check& check : checks_) {
    if (check.state != State::kPassed &&
        std::ranges::any_of(check.known->families, std::bind_front(Uses, std::cref(plan)))) {
      awaited.push_back(&check);
    }
  }
  return awaited;
}

std::vector<size_t> WarmUp::Start(const std::function<bool(const Plan&)>& is_chosen) {
  std::vector<size_t> started;
  for (size_t index = 0; index < checks_.size(); ++index) {
    if (checks_[index].state != State::kWaiting || !is_chosen(checks_[index].plan)) continue;
    checks_[index].state = State::kStarted;
    started.push_back(index);
  }
  return started;
}

void WarmUp::Pass(size_t index) {
  checks_[index].state = State::kPassed;
  ++passed_;
}

}  // namespace ocula::engine
