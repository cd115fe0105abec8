#pragma once

#include <memory>
#include <thread>
#include <vector>

#include "absl/synchronization/notification.h"
#include "engine/core/device.h"
#include "engine/core/job.h"
#include "engine/core/observer.h"
#include "engine/runtime/device_worker.h"

namespace ocula::engine {

struct EngineOptions {
  Limits limits;
  BatchLimits batching;
  RecoveryOptions recovery;
};

// A pool of devices that runs jobs. It knows nothing of what they compute. Start() and Stop() are
// for the owner; everything else is thread-safe.
class Engine {
 public:
  struct Candidate {
    DeviceWorker* worker = nullptr;
    absl::Duration time_to_finish;
  };

  // `observer` must outlive the engine.
  Engine(std::vector<std::unique_ptr<Device>> devices, const EngineOptions& options,
         Observer& observer);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine() { Stop(); }

  // Begins to warm every device up with `checks`, and returns.
  void Start(const std::vector<KnownAnswer>& checks);

  // Plans the job on the calling thread, which never calls the driver, and queues it for the device
  // that can run it and should finish it soonest.
  void Submit(Job job);

  // The devices that have room for a caller's job, soonest to finish `work` first. If none has, the
  // one that is nearest to it, which will say why not.
  std::vector<Candidate> Candidates(Caller caller, double work) const;
  // Whether no device that is ready has a place in its queue for the caller, and one is.
  bool IsFullFor(Caller caller) const;

  // Answers every job that was submitted, and refuses later ones.
  void Stop();

  // kStarting while any device is; then that of the device that is nearest to taking work.
  DeviceState state() const;
  const std::vector<std::unique_ptr<DeviceWorker>>& workers() const { return workers_; }
  const EngineOptions& options() const { return options_; }

 private:
  void Watch();
  // What earlier runs of a job have shown.
  struct Hindsight {
    std::vector<int64_t> room_wanted;
    bool can_remember = true;
  };

  void Place(Job job, const Hindsight& hindsight);
  // An `on_done` that places the job again if it lacked room, and otherwise stores its memos.
  decltype(Job::on_done) WithRerun(Job job, Hindsight hindsight, std::vector<Plan::Memo> memos);

  const EngineOptions options_;
  Observer& observer_;
  std::vector<std::unique_ptr<DeviceWorker>> workers_;
  absl::Notification stopped_;
  std::thread watchdog_;
};

}  // namespace ocula::engine
