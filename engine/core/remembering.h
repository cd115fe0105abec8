// Computing what follows from cached content only once on each device.
#pragma once

#include <any>
#include <vector>

#include "absl/functional/function_ref.h"
#include "engine/core/plan_builder.h"

namespace ocula::engine {

// Tensors that no later launch may change, and anything that the planner must know about them.
struct Made {
  std::vector<DeviceTensor> tensors;
  std::any note;
};

// What `make` plans, unless an earlier job has left it on the device. If not, this job leaves it,
// so long as there is room. With an empty origin, it is just `make`.
absl::StatusOr<Made> Remember(PlanBuilder& plan, const Origin& origin,
                              absl::FunctionRef<absl::StatusOr<Made>()> make);

// Gives the cache what a plan has left, once it has run well. `kept` is its job's.
void StoreRemembered(std::vector<Plan::Memo> memos, const std::vector<ResidentTensor>& kept);

}  // namespace ocula::engine
