// The one program that follows points, and its tasks.
#pragma once

#include <string>

#include "engine/core/plan_builder.h"

namespace ocula::engine::track {

#include "kernels/track/tasks.inc"

inline constexpr int kGroupSize = 32;  // On a GPU.
inline constexpr int kWidestLanes = 8;

inline bool UsesStrips(const PlanBuilder& plan) {
  return plan.device().kernels == DeviceKind::kCpu;
}

inline KernelSpec Kernel(const PlanBuilder& plan, std::string name,
                         bool ignores_brightness = false) {
  const std::string lanes = UsesStrips(plan) ? "lanes_eight.cl" : "lanes_one.cl";
  return {{{"common/border.cl", "common/double_bits.cl", "common/group.cl", "common/" + lanes,
            "common/real_" + lanes, "track/tasks.inc",
            UsesStrips(plan) ? "track/pairs_sixteen.cl" : "track/pairs_one.cl", "track/pyramid.cl",
            "track/window.cl", "track/follow.cl", "track/renew.cl"},
           UsesStrips(plan) ? 1 : kGroupSize,
           {Define("IGNORES_BRIGHTNESS", ignores_brightness ? 1 : 0)}},
          std::move(name)};
}

}  // namespace ocula::engine::track
