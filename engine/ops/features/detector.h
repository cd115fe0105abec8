// What SIFT and ORB share on the host.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/core/job.h"
#include "ocula/feature_options.h"

namespace ocula::engine::features {

#include "kernels/features/tasks.inc"

// A valid request, ready for a detector.
struct Subject {
  Address mask_address() const { return mask ? mask->address : Address(); }

  DeviceTensor image;  // Grey uint8 or, for SIFT, float32, from about 0 to 255.
  Framing framing{};
  std::optional<DeviceTensor> mask;  // In the original's frame.
  std::optional<Tensor> keypoints;   // To describe, instead of finding any. There is at least one.
};

struct Described {
  DeviceTensor keypoints;
  DeviceTensor descriptors;
};

inline bool UsesStrips(const PlanBuilder& plan) {
  return plan.device().kernels == DeviceKind::kCpu;
}

// `files`, after those for lanes and keypoints. On a CPU a group is one work-item.
inline ProgramSpec ProgramOf(const PlanBuilder& plan, int gpu_group_size,
                             std::vector<std::string> files,
                             std::vector<std::string> defines = {}) {
  const std::string lanes = UsesStrips(plan) ? "lanes_eight.cl" : "lanes_one.cl";
  files.insert(files.begin(),
               {"common/border.cl", "common/group.cl", "common/" + lanes, "common/real_" + lanes,
                "features/tasks.inc", "features/keypoints.cl"});
  return {std::move(files), UsesStrips(plan) ? 1 : gpu_group_size, std::move(defines)};
}

// How many groups should take turns at up to `capacity` keypoints.
inline int WorkersFor(const PlanBuilder& plan, int64_t capacity) {
  constexpr int64_t kWorkersPerUnit = 32;
  return static_cast<int>(
      std::clamp<int64_t>(capacity, 1, kWorkersPerUnit * plan.device().compute_units));
}

}  // namespace ocula::engine::features
