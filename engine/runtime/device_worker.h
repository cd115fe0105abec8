#pragma once

#include <memory>
#include <thread>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "engine/core/device.h"
#include "engine/core/observer.h"
#include "engine/schedule/batcher.h"

namespace ocula::engine {

enum class DeviceState { kStarting, kReady, kFailed, kStopped };

// Owns one device, the jobs that wait for it, and a thread for each of its queues. With several
// queues, one batch's transfers overlap another's kernels. Thread-safe.
class DeviceWorker {
 public:
  DeviceWorker(std::unique_ptr<Device> device, const BatchLimits& limits, Observer& observer);
  ~DeviceWorker() { Stop(); }

  // Starts the threads and returns. The device is ready once it has got every check right; the
  // observer hears either way.
  void Start(const std::vector<KnownAnswer>& checks);

  // Queues the job, or answers it with the reason why not.
  void Submit(PlannedJob job);

  // Lets running batches finish, refuses the waiting jobs, and joins the threads.
  void Stop();

  const Device& device() const { return *device_; }
  DeviceState state() const;
  // The jobs that are waiting or running.
  int load() const;

 private:
  void Serve(Queue& queue);
  void Run(Queue& queue, std::vector<PlannedJob> batch);
  void Answer(PlannedJob& job, absl::StatusOr<JobResult> result);
  void OnChecked(const absl::Status& verdict);
  // Takes the device out of service for good. False if it already was.
  bool Close(DeviceState state);
  void Fail(const absl::Status& cause);
  absl::Status RefusalIn(DeviceState state) const;

  const std::unique_ptr<Device> device_;
  Observer& observer_;
  std::vector<std::thread> threads_;

  mutable absl::Mutex mutex_;
  Batcher batcher_ ABSL_GUARDED_BY(mutex_);
  DeviceState state_ ABSL_GUARDED_BY(mutex_) = DeviceState::kStarting;
  int load_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t checks_left_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace ocula::engine
