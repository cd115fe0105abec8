#include "engine/runtime/engine.h"

#include <algorithm>
#include <tuple>

namespace ocula::engine {

Engine::Engine(std::vector<std::unique_ptr<Device>> devices, const EngineOptions& options,
               Observer& observer)
    : options_(options) {
  for (std::unique_ptr<Device>& device : devices) {
    workers_.push_back(
        std::make_unique<DeviceWorker>(std::move(device), options.batching, observer));
  }
}

void Engine::Start(const std::vector<KnownAnswer>& checks) {
  for (const auto& worker : workers_) worker->Start(checks);
}

void Engine::Stop() {
  for (const auto& worker : workers_) worker->Stop();
}

DeviceState Engine::state() const {
  DeviceState earliest = DeviceState::kStopped;
  for (const auto& worker : workers_) earliest = std::min(earliest, worker->state());
  return earliest;
}

std::vector<DeviceWorker*> Engine::Rank(const Job& job) const {
  std::vector<std::tuple<bool, DeviceState, int, size_t>> ranks;
  for (size_t i = 0; i < workers_.size(); ++i) {
    if (job.device != nullptr && job.device != &workers_[i]->device()) continue;
    const DeviceState state = workers_[i]->state();
    ranks.emplace_back(state != DeviceState::kReady, state, workers_[i]->load(), i);
  }
  std::ranges::sort(ranks);
  std::vector<DeviceWorker*> ranked;
  ranked.reserve(ranks.size());
  for (const auto& rank : ranks) ranked.push_back(workers_[std::get<size_t>(rank)].get());
  return ranked;
}

std::vector<const Device*> Engine::Candidates() const {
  std::vector<const Device*> devices;
  for (const DeviceWorker* worker : Rank({})) {
    if (devices.empty() || worker->state() == DeviceState::kReady) {
      devices.push_back(&worker->device());
    }
  }
  return devices;
}

void Engine::Submit(Job job) {
  const Clock::time_point arrival = Clock::now();
  absl::Status refusal = absl::InternalError("the job names a device outside the pool");
  for (DeviceWorker* worker : Rank(job)) {
    absl::StatusOr<Plan> plan = MakePlan(job.planner, worker->device().traits(), options_.limits);
    if (plan.ok()) return worker->Submit({std::move(job), *std::move(plan), arrival});
    refusal = plan.status();
    // Another device may have the memory or the float64 that this one lacks.
    if (absl::IsInvalidArgument(refusal)) break;
  }
  job.on_done(refusal);
}

}  // namespace ocula::engine
