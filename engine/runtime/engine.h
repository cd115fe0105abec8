#pragma once

#include <memory>
#include <vector>

#include "engine/core/device.h"
#include "engine/core/job.h"
#include "engine/core/observer.h"
#include "engine/runtime/device_worker.h"

namespace ocula::engine {

struct EngineOptions {
  Limits limits;
  BatchLimits batching;
};

// A pool of devices that runs jobs. It knows nothing of what they compute. Start() and Stop() are
// for the owner; everything else is thread-safe.
class Engine {
 public:
  // `observer` must outlive the engine.
  Engine(std::vector<std::unique_ptr<Device>> devices, const EngineOptions& options,
         Observer& observer);

  // Begins to warm every device up with `checks`, and returns.
  void Start(const std::vector<KnownAnswer>& checks);

  // Plans the job on the calling thread, which never calls the driver, and queues it for the least
  // loaded device that can run it.
  void Submit(Job job);

  // The devices that are ready, least loaded first, or if none is, the one nearest to being so.
  std::vector<const Device*> Candidates() const;

  // Answers every job that was submitted, and refuses later ones.
  void Stop();

  // kStarting while any device is; then kReady while any device is.
  DeviceState state() const;
  const std::vector<std::unique_ptr<DeviceWorker>>& workers() const { return workers_; }
  const EngineOptions& options() const { return options_; }

 private:
  // The workers that might take the job, best first.
  std::vector<DeviceWorker*> Rank(const Job& job) const;

  const EngineOptions options_;
  std::vector<std::unique_ptr<DeviceWorker>> workers_;
};

}  // namespace ocula::engine
