#include "engine/core/remembering.h"

#include <algorithm>

#include "common/status.h"
#include "engine/core/device.h"

namespace ocula::engine {
namespace {

Made UseMemo(PlanBuilder& plan, const Plan::Memo& memo) {
  std::vector<Address> buffers;
  buffers.reserve(memo.blocks.size());
  for (const Kept& block : memo.blocks)
    buffers.push_back(plan.Use(std::get<ResidentTensor>(block)).address);
  Made made{memo.tensors, memo.note};
  for (DeviceTensor& tensor : made.tensors) {
    for (Address* address : {&tensor.address, &tensor.count}) {
      if (*address) *address = buffers[address->buffer()] + address->offset();
    }
  }
  return made;
}

// The memo's addresses count its own blocks, and not the plan's buffers.
Plan::Memo KeepMemo(PlanBuilder& plan, Origin origin, const Made& made, int64_t bytes) {
  Plan::Memo memo{std::move(origin), made.tensors, made.note, bytes};
  std::vector<size_t> buffers;
  const auto renumbered = [&](const DeviceTensor& tensor) {
    const size_t index = std::ranges::find(buffers, tensor.address.buffer()) - buffers.begin();
    if (index == buffers.size()) {
      buffers.push_back(tensor.address.buffer());
      memo.blocks.push_back(plan.Keep(tensor));
    }
    return Address(index) + tensor.address.offset();
  };
  for (DeviceTensor& tensor : memo.tensors) {
    tensor.address = renumbered(tensor);
    if (tensor.count) tensor.count = renumbered(tensor.count_tensor());
  }
  return memo;
}

}  // namespace

absl::StatusOr<Made> Remember(PlanBuilder& plan, const Origin& origin,
                              absl::FunctionRef<absl::StatusOr<Made>()> make) {
  PlanBuilder::Memory& memory = plan.memory();
  if (!origin || memory.device == nullptr) return make();
  Origin here = origin.Then(
      absl::StrCat("on ", memory.device->description().index, ".", memory.device->generation()));
  if (const auto known = memory.made.find(here.name); known != memory.made.end())
    return std::any_cast<Made>(known->second);

  Made made;
  if (const auto memo = here.cache->Find<Plan::Memo>(here.owner, here.name)) {
    made = UseMemo(plan, *memo);
  } else {
    OCULA_ASSIGN_OR_RETURN(made, make());
    int64_t bytes = 0;
    for (const DeviceTensor& tensor : made.tensors)
      bytes += tensor.spec.rows() * DevicePitch(tensor.spec) + kBufferSlack;
    // Or a job's own would push each other out.
    if (here.cache->CouldKeep(memory.bytes + bytes)) {
      memory.bytes += bytes;
      memory.memos.push_back(KeepMemo(plan, here, made, bytes));
    }
  }
  memory.made[std::move(here.name)] = made;
  return made;
}

void StoreRemembered(std::vector<Plan::Memo> memos, const std::vector<ResidentTensor>& kept) {
  for (Plan::Memo& memo : memos) {
    for (Kept& block : memo.blocks) block = ResidentOf(block, kept);
    const auto stored = std::make_shared<const Plan::Memo>(std::move(memo));
    stored->origin.cache->Add(stored->origin.owner, stored->origin.name, stored, stored->bytes);
  }
}

}  // namespace ocula::engine
