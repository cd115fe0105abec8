#include "engine/runtime/engine.h"

#include <algorithm>

#include "common/status.h"
#include "engine/core/remembering.h"

namespace ocula::engine {

Engine::Engine(std::vector<std::unique_ptr<Device>> devices, const EngineOptions& options,
               Observer& observer)
    : options_(options), observer_(observer) {
  for (std::unique_ptr<Device>& device : devices) {
    workers_.push_back(std::make_unique<DeviceWorker>(std::move(device), options.batching,
                                                      options.recovery, observer));
  }
}

void Engine::Start(const std::vector<KnownAnswer>& checks) {
  for (const auto& worker : workers_) worker->Start(checks);
  watchdog_ = std::thread([this] { Watch(); });
}

void Engine::Watch() {
  const absl::Duration timeout = options_.recovery.hang_timeout;
  while (!stopped_.WaitForNotificationWithTimeout(absl::Milliseconds(50))) {
    for (const auto& worker : workers_) {
      worker->DropAbandoned();
      if (worker->IsHung(Clock::now()))
        return observer_.OnDeviceHung(worker->device().description(), timeout);
    }
  }
}

void Engine::Stop() {
  for (const auto& worker : workers_) worker->Stop();
  // Last, since a hung device would keep the above waiting.
  if (!watchdog_.joinable()) return;
  stopped_.Notify();
  watchdog_.join();
}

DeviceState Engine::state() const {
  DeviceState earliest = DeviceState::kStopped;
  for (const auto& worker : workers_) earliest = std::min(earliest, worker->state());
  return earliest;
}

bool Engine::IsFullFor(Caller caller) const {
  return Candidates(caller, 0)[0].worker->IsFullFor(caller);
}

std::vector<Engine::Candidate> Engine::Candidates(Caller caller, double work) const {
  if (workers_.size() == 1) return {{workers_[0].get()}};
  std::vector<Candidate> candidates;
  for (const auto& worker : workers_) {
    if (worker->state() != DeviceState::kReady || worker->IsFullFor(caller)) continue;
    candidates.push_back({worker.get(), worker->TimeToFinish(work)});
  }
  std::ranges::sort(candidates, {}, &Candidate::time_to_finish);
  if (!candidates.empty()) return candidates;
  return {{std::ranges::min_element(workers_, {}, [](const auto& worker) {
             const DeviceState state = worker->state();
             return std::pair(state != DeviceState::kReady, state);
           })->get()}};
}

void Engine::Submit(Job job) { Place(std::move(job), {}); }

decltype(Job::on_done) Engine::WithRerun(Job job, Hindsight hindsight,
                                         std::vector<Plan::Memo> memos) {
  return [this, again = std::move(job), learnt = std::move(hindsight),
          made = std::move(memos)](absl::StatusOr<JobResult> result) mutable {
    if (result.ok() && !result->room_wanted.empty()) {
      learnt.room_wanted = std::exchange(*result, {}).room_wanted;
    } else if (!made.empty() && IsNoResidentRoom(result.status())) {
      learnt.can_remember = false;
    } else {
      if (result.ok()) StoreRemembered(std::move(made), result->kept);
      again.planner = nullptr;  // It holds the inputs.
      return again.on_done(std::move(result));
    }
    Place(std::move(again), learnt);
  };
}

void Engine::Place(Job job, const Hindsight& hindsight) {
  const Clock::time_point arrival = Clock::now();
  // A planner may note what it did, so the plan that runs must be the last that was made.
  absl::StatusOr<Plan> latest;
  const DeviceWorker* planned = nullptr;
  const auto plan_for = [&](DeviceWorker* worker) -> absl::StatusOr<Plan>& {
    if (std::exchange(planned, worker) == worker) return latest;
    return latest = RefusingIfOutOfMemory([&] {
             return MakePlan(job.planner, worker->device().traits(), options_.limits,
                             hindsight.room_wanted,
                             hindsight.can_remember ? &worker->device() : nullptr);
           });
  };

  std::vector<DeviceWorker*> order;
  if (job.device == nullptr) {
    // Only a plan knows the work, which is much the same on every device.
    const absl::StatusOr<Plan>& first = plan_for(Candidates(job.context.caller, 0)[0].worker);
    for (const Candidate& each : Candidates(job.context.caller, first.ok() ? first->work : 0))
      order.push_back(each.worker);
  }
  // The only capable device may have no room just now, and then its refusal is worth a retry.
  for (const auto& worker : workers_) {
    const bool may_serve = job.device == nullptr ? worker->state() != DeviceState::kFailed
                                                 : job.device == &worker->device();
    if (may_serve) order.push_back(worker.get());
  }
  absl::Status refusal = absl::InternalError("the job names a device outside the pool");
  for (DeviceWorker* worker : order) {
    absl::StatusOr<Plan>& plan = plan_for(worker);
    if (plan.ok()) {
      if (!plan->rooms.empty() || !plan->memos.empty())
        job.on_done = WithRerun(job, hindsight, std::move(plan->memos));
      plan->destination = std::move(job.destination);
      return worker->Submit(std::move(job), *std::move(plan), arrival);
    }
    refusal = plan.status();
    // Another device may have the memory, the speed or the float64 that this one lacks.
    if (absl::IsInvalidArgument(refusal)) break;
  }
  job.on_done(refusal);
}

}  // namespace ocula::engine
