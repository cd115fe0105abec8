#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <thread>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "engine/core/device.h"
#include "engine/core/observer.h"
#include "engine/schedule/batcher.h"
#include "engine/schedule/build_queue.h"
#include "engine/schedule/warm_up.h"

namespace ocula::engine {

// From the nearest to taking work to the furthest, apart from kStarting.
enum class DeviceState { kStarting, kReady, kRebuilding, kFailed, kStopped };

struct RecoveryOptions {
  // In a row, before a device that has worked is given up.
  int rebuild_attempts = 5;
  // It doubles with each attempt.
  absl::Duration first_backoff = absl::Milliseconds(100);
  // The longest that the driver may keep a thread, compiling included.
  absl::Duration hang_timeout = absl::Minutes(2);
};

struct WorkerStats {
  DeviceState state = DeviceState::kStarting;
  int64_t waiting = 0;
  int64_t failures = 0;
  absl::Duration busy_time;  // While any queue was running a batch.
};

// Owns one device, the jobs that wait for it, and a thread for each of its queues, which take
// either short batches or long jobs. Other threads build programs, while
// the jobs that need them are held, and a further one rebuilds the device when it fails.
// Thread-safe.
class DeviceWorker {
 public:
  DeviceWorker(std::unique_ptr<Device> device, const BatchLimits& limits,
               const RecoveryOptions& recovery, Observer& observer);
  ~DeviceWorker() { Stop(); }

  // Starts the threads and returns. The device is ready once it has got the core checks right, and
  // after a rebuild, all of them; the observer hears either way. Jobs wait for their own families'.
  void Start(std::vector<KnownAnswer> checks);

  // Queues the job, or answers it with the reason why not.
  void Submit(Job job, Plan plan, Clock::time_point arrival);

  // Answers the cancelled and expired jobs, which hold places and memory while every queue is busy.
  void DropAbandoned();

  // Lets running batches and builds finish, refuses the waiting jobs, and joins the threads.
  void Stop();

  const Device& device() const { return *device_; }
  DeviceState state() const { return stats().state; }
  WorkerStats stats() const;
  bool IsFullFor(Caller caller) const;
  // How long the jobs that it has, and then `work`, should take at the speed that it has shown.
  absl::Duration TimeToFinish(double work) const;
  // Whether the driver has kept some thread for longer than it may.
  bool IsHung(Clock::time_point now) const;

 private:
  void Supervise();
  // Checks the device and serves jobs, until it fails or is stopped. Returns why it failed.
  absl::Status ServeUntilFailure();
  // Holds the job if it needs a program that is not built, or a check that has not passed.
  void Enqueue(PlannedJob job) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  bool MayRun(const Plan& plan) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Queues the checks and the held jobs that can run now.
  void ReleaseHeld() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void StartCheck(size_t index) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void BuildPrograms(size_t thread);
  bool HasNewsForBuilders() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void OnBuilt(const ProgramSpec& program);
  void OnBuildFailed(const ProgramSpec& program, const absl::Status& cause);
  bool HasShortNews() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  bool HasLongNews() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Serve(Queue& queue, size_t thread, JobLength length);
  void Run(Queue& queue, size_t thread, JobLength length, Batcher::Taken taken);
  // Spins until a job comes or a moment has passed, and the other threads sleep on until the caller
  // clears is_lingering_. False if there was no need.
  bool Linger();
  // Between a long job's slices. False if it should not go on.
  bool AwaitTurn(const Job& job, Batcher::Ticket ticket, size_t thread);
  void Answer(PlannedJob& job, absl::StatusOr<JobResult> result);
  void OnChecked(size_t index, const absl::StatusOr<JobResult>& result);
  // Ends the serving and building threads, and refuses the waiting jobs.
  void Interrupt(const absl::Status& cause);
  void NoteDriverCall(size_t thread, std::optional<Clock::time_point> since);
  absl::Status Refusal() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const std::unique_ptr<Device> device_;
  const RecoveryOptions recovery_;
  Observer& observer_;
  std::vector<KnownAnswer> checks_;
  std::thread supervisor_;
  std::atomic<uint64_t> submitted_ = 0;

  mutable absl::Mutex mutex_;
  Batcher batcher_;  // Under the mutex, apart from its limits.
  BuildQueue builds_ ABSL_GUARDED_BY(mutex_);
  WorkerStats stats_ ABSL_GUARDED_BY(mutex_);
  // Why the serving and building threads must end, or OK.
  absl::Status interruption_ ABSL_GUARDED_BY(mutex_);
  WarmUp warm_up_ ABSL_GUARDED_BY(mutex_);
  bool has_warmed_up_ ABSL_GUARDED_BY(mutex_) = false;  // Since it was last built.
  // Whether it has ever passed all its checks, or was lost for a reason that cannot be theirs.
  bool has_worked_ ABSL_GUARDED_BY(mutex_) = false;
  bool is_lingering_ ABSL_GUARDED_BY(mutex_) = false;
  Clock::time_point busy_since_ ABSL_GUARDED_BY(mutex_);
  // The estimates of the jobs that are waiting or running, and how far out estimates have been.
  absl::Duration backlog_ ABSL_GUARDED_BY(mutex_);
  double slowness_ ABSL_GUARDED_BY(mutex_) = 1;
  // The supervisor's, and then each serving and building thread's.
  std::vector<std::optional<Clock::time_point>> in_driver_since_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace ocula::engine
