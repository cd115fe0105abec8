#pragma once

#include <string>
#include <vector>

#include "absl/time/time.h"
#include "engine/core/job.h"

namespace ocula::opencl {

// A plan's speed with its inputs and outputs on the device.
struct Measurement {
  struct LaunchTime {
    std::string kernel;
    int64_t groups = 0;
    absl::Duration time;
  };

  // For each sample, the host's time from the first launch to the end of the last, for one run.
  std::vector<absl::Duration> samples;
  // One further run, timed by the device.
  std::vector<LaunchTime> launches;
  engine::JobResult result;
};

struct MeasureOptions {
  int samples = 20;
  // Runs that are queued before each wait.
  int runs_per_sample = 1;
  // Sampling ends early once this is spent and there are three samples.
  absl::Duration budget = absl::Seconds(3);
};

}  // namespace ocula::opencl
