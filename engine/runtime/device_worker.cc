#include "engine/runtime/device_worker.h"

#include <algorithm>

#include "common/status.h"

namespace ocula::engine {
namespace {

constexpr absl::Duration kIdleBeforeRelease = absl::Seconds(30);

BatchLimits FitTo(const Device& device, BatchLimits limits) {
  limits.max_batch_bytes = std::min(limits.max_batch_bytes, device.traits().max_workspace_bytes);
  return limits;
}

absl::Status Judge(const KnownAnswer& check, const absl::StatusOr<JobResult>& result) {
  const std::string prefix = absl::StrCat("the ", check.name, " check failed: ");
  if (!result.ok()) return Prefixed(prefix, result.status());
  if (check.is_right(result->tensors)) return absl::OkStatus();
  return absl::InternalError(absl::StrCat(prefix, "the device gave a wrong answer"));
}

}  // namespace

DeviceWorker::DeviceWorker(std::unique_ptr<Device> device, const BatchLimits& limits,
                           Observer& observer)
    : device_(std::move(device)), observer_(observer), batcher_(FitTo(*device_, limits)) {}

void DeviceWorker::Start(const std::vector<KnownAnswer>& checks) {
  auto queues = device_->OpenQueues();
  if (!queues.ok()) return Fail(queues.status());
  for (const KnownAnswer& check : checks) {
    absl::StatusOr<Plan> plan = MakePlan(check.planner, device_->traits(), Limits{});
    if (!plan.ok()) return Fail(Judge(check, plan.status()));
    const auto on_done = [this, check](const auto& result) { OnChecked(Judge(check, result)); };
    const absl::MutexLock lock(&mutex_);
    batcher_.Add({{.on_done = on_done}, *std::move(plan), Clock::now()});
    ++load_;
    ++checks_left_;
  }
  for (std::unique_ptr<Queue>& queue : *queues) {
    threads_.emplace_back([this, owned = std::move(queue)] { Serve(*owned); });
  }
}

void DeviceWorker::OnChecked(const absl::Status& verdict) {
  if (!verdict.ok()) return Fail(verdict);
  {
    const absl::MutexLock lock(&mutex_);
    if (--checks_left_ > 0 || state_ != DeviceState::kStarting) return;
    state_ = DeviceState::kReady;
  }
  observer_.OnDeviceState(device_->description(), absl::OkStatus());
}

void DeviceWorker::Submit(PlannedJob job) {
  absl::ReleasableMutexLock lock(&mutex_);
  if (state_ == DeviceState::kReady && !batcher_.full()) {
    batcher_.Add(std::move(job));
    ++load_;
    return;
  }
  const absl::Status refusal = RefusalIn(state_);
  lock.Release();
  job.job.on_done(refusal);
}

absl::Status DeviceWorker::RefusalIn(DeviceState state) const {
  const std::string& name = device_->description().name;
  switch (state) {
    case DeviceState::kStarting:
      return Unavailable(kNotReady, absl::StrCat(name, " is still warming up; try again shortly"));
    case DeviceState::kReady:
      return Unavailable(kOverloaded, absl::StrCat("the queue of ", name, " is full"));
    case DeviceState::kFailed:
      return Unavailable(kDeviceLost, absl::StrCat(name, " has failed"));
    case DeviceState::kStopped:
      break;
  }
  return Unavailable(kShuttingDown, "the server is shutting down");
}

void DeviceWorker::Serve(Queue& queue) {
  const auto has_news = [this]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    return !batcher_.empty() || state_ >= DeviceState::kFailed;
  };
  while (true) {
    const bool idle =
        !mutex_.LockWhenWithTimeout(absl::Condition(&has_news), kIdleBeforeRelease) && load_ == 0;
    const bool closed = state_ >= DeviceState::kFailed;
    const Clock::time_point now = Clock::now();
    Batcher::Taken taken = batcher_.Take(now);
    mutex_.Unlock();

    if (closed) return;
    if (idle) device_->ReleaseIdleMemory();
    for (PlannedJob& job : taken.abandoned) {
      Answer(job, job.job.deadline <= now
                      ? absl::DeadlineExceededError("the deadline passed in the queue")
                      : absl::CancelledError("the call was cancelled in the queue"));
    }
    if (!taken.batch.empty()) Run(queue, std::move(taken.batch));
  }
}

void DeviceWorker::Run(Queue& queue, std::vector<PlannedJob> batch) {
  std::vector<const Plan*> plans;
  plans.reserve(batch.size());
  for (const PlannedJob& job : batch) plans.push_back(&job.plan);
  absl::StatusOr<std::vector<JobResult>> results = queue.Run(plans);
  const Clock::time_point end = Clock::now();
  if (!results.ok()) {
    if (ReasonOf(results.status()) == kDeviceLost) Fail(results.status());
    for (PlannedJob& job : batch) Answer(job, results.status());
    return;
  }
  for (size_t i = 0; i < batch.size(); ++i) {
    Report& report = (*results)[i].report;
    const absl::Duration busy = report.upload_time + report.compute_time + report.download_time;
    report.queue_time =
        std::max(absl::FromChrono(end - batch[i].arrival) - busy, absl::ZeroDuration());
    report.device = device_->description().name;
    report.batch_size = static_cast<int>(batch.size());
    report.warnings = std::move(batch[i].plan.warnings);
    Answer(batch[i], std::move((*results)[i]));
  }
}

void DeviceWorker::Answer(PlannedJob& job, absl::StatusOr<JobResult> result) {
  {
    const absl::MutexLock lock(&mutex_);
    --load_;
  }
  // Whoever hears the answer may at once want the memory that these hold.
  job.plan = {};
  job.job.planner = nullptr;
  job.job.on_done(std::move(result));
}

bool DeviceWorker::Close(DeviceState state) {
  std::list<PlannedJob> waiting;
  {
    const absl::MutexLock lock(&mutex_);
    if (state_ >= DeviceState::kFailed) return false;
    state_ = state;
    waiting = batcher_.TakeAll();
  }
  for (PlannedJob& job : waiting) Answer(job, RefusalIn(state));
  return true;
}

void DeviceWorker::Fail(const absl::Status& cause) {
  if (Close(DeviceState::kFailed)) observer_.OnDeviceState(device_->description(), cause);
}

void DeviceWorker::Stop() {
  Close(DeviceState::kStopped);
  for (std::thread& thread : std::exchange(threads_, {})) thread.join();
}

DeviceState DeviceWorker::state() const {
  const absl::MutexLock lock(&mutex_);
  return state_;
}

int DeviceWorker::load() const {
  const absl::MutexLock lock(&mutex_);
  return load_;
}

}  // namespace ocula::engine
