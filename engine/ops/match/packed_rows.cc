#include "engine/ops/match/packed_rows.h"

#include "engine/core/arithmetic.h"

namespace ocula::engine {
namespace {

constexpr int kGroupSize = 64;
constexpr int64_t kWeightBytes = 4;

// With weights |q|^2 and |r|^2 scaled by this, their sum less twice a matrix unit's product cannot
// pass the distance that sums.cl finds. The unit drops under 2^-10 of each operand, so under 2^-9
// of each term, and 2 |q| |r| <= |q|^2 + |r|^2. The rest covers every float32 rounding on both
// sides.
float WeightShrink(int length) { return 1 - 0x1p-9F - static_cast<float>(length + 128) * 0x1p-21F; }

}  // namespace

TensorSpec PackedRows::SpecOf(const Metric& metric, int64_t count) {
  return {ElementType::kUint8, {count * (metric.pitch() + kWeightBytes)}};
}

PackedRows PackedRows::In(const DeviceTensor& tensor, const Metric& metric) {
  const int64_t count = tensor.spec.bytes() / (metric.pitch() + kWeightBytes);
  return {tensor.address, tensor.address + count * metric.pitch(), Narrow(count), metric.pitch()};
}

PackedRows PackedRows::Slice(int64_t first, int64_t slice_count) const {
  return {rows + first * pitch, weights + first * kWeightBytes, Narrow(slice_count), pitch};
}

Packer::Packer(PlanBuilder& plan, const Metric& metric) : plan_(plan), metric_(metric) {
  plan.StartLaunch(
      {{{match::BytesFile(plan.device()), "match/tasks.inc", "match/pack.cl"}, kGroupSize},
       "match_pack"});
}

void Packer::AddTask(Address source, Address indices, const PackedRows& target, uint32_t flip) {
  const bool weighs = match::UsesProducts(plan_.device(), metric_.id());
  plan_.AddTask(
      match::PackTask{.at = {source, indices, target.rows, weighs ? target.weights : Address()},
                      .rows = target.count,
                      .vectors = metric_.vectors(),
                      .length_bytes = metric_.length_bytes(),
                      .metric = metric_.id(),
                      .flip = flip,
                      .shrink = WeightShrink(metric_.length())},
      DivideUp(target.count, kGroupSize));
}

DeviceTensor Packer::PackTensor(const DeviceTensor& descriptors) {
  DeviceTensor packed = plan_.NewTensor(PackedRows::SpecOf(metric_, descriptors.height()));
  // Inverting the sign bits makes int16 unsigned, and changes no difference.
  AddTask(descriptors.address, {}, PackedRows::In(packed, metric_),
          metric_.type() == ElementType::kInt16 ? 0x80008000 : 0);
  return packed;
}

PackedRows Packer::Gather(std::vector<PickedRows> picks) {
  int64_t count = 0;
  for (const PickedRows& pick : picks) count += std::ssize(pick.indices);
  const auto gathered =
      PackedRows::In(plan_.NewTensor(PackedRows::SpecOf(metric_, count)), metric_);
  int64_t first = 0;
  for (PickedRows& pick : picks) {
    const PackedRows target = gathered.Slice(first, std::ssize(pick.indices));
    AddTask(pick.source.rows, plan_.Constant(std::move(pick.indices)), target, 0);
    first += target.count;
  }
  return gathered;
}

}  // namespace ocula::engine
