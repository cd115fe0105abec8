#include "engine/schedule/build_queue.h"

#include <algorithm>
#include <tuple>

namespace ocula::engine {

bool BuildQueue::Order::operator()(const ProgramSpec& a, const ProgramSpec& b) const {
  return std::tie(a.group_size, a.defines, a.files) < std::tie(b.group_size, b.defines, b.files);
}

bool BuildQueue::IsBuilt(const Plan& plan) const {
  return std::ranges::all_of(plan.kernels, [this](const KernelSpec& kernel) {
    const auto found = is_built_.find(kernel.program);
    return found != is_built_.end() && found->second;
  });
}

void BuildQueue::Request(const Plan& plan) {
  for (const KernelSpec& kernel : plan.kernels) {
    if (is_built_.try_emplace(kernel.program, false).second ||
        std::erase(background_, kernel.program) > 0) {
      queued_.push_back(kernel.program);
    }
  }
}

void BuildQueue::RequestInBackground(const Plan& plan) {
  for (const KernelSpec& kernel : plan.kernels) {
    if (is_built_.try_emplace(kernel.program, false).second) background_.push_back(kernel.program);
  }
}

bool BuildQueue::CanTake() const {
  return !queued_.empty() || (!background_.empty() && building_ < std::max(builders_ - 1, 1));
}

ProgramSpec BuildQueue::Take() {
  std::deque<ProgramSpec>& source = queued_.empty() ? background_ : queued_;
  ProgramSpec program = std::move(source.front());
  source.pop_front();
  ++building_;
  return program;
}

void BuildQueue::MarkBuilt(const ProgramSpec& program) {
  is_built_[program] = true;
  --building_;
}

void BuildQueue::Forget(const ProgramSpec& program) {
  is_built_.erase(program);
  --building_;
}

int BuildQueue::built() const {
  return static_cast<int>(
      std::ranges::count_if(is_built_, [](const auto& entry) { return entry.second; }));
}

}  // namespace ocula::engine
