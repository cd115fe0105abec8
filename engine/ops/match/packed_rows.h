// Descriptors in the form that matching's kernels read: zero-padded rows, and a weight for each.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/core/plan_builder.h"
#include "engine/ops/match/metric.h"

namespace ocula::engine::match {

struct PackedRows {
  // The spec of the one tensor that holds `count` rows and their weights.
  static TensorSpec SpecOf(const Metric& metric, int64_t count);
  // `tensor` has that spec.
  static PackedRows In(const DeviceTensor& tensor, const Metric& metric);

  PackedRows Slice(int64_t first, int64_t slice_count) const;

  Address rows;
  Address weights;
  int count = 0;
  int64_t pitch = 0;
  Address filled;  // DeviceTensor::count. Such rows must be a search's only run, at position 0.
};

// Packed rows that are searched, and the position by which the first is reported.
struct RowRun {
  PackedRows rows;
  int position = 0;
  Address mask;  // If set, a byte for each query and row.
  int mask_pitch = 0;
};

// Some rows to take out of others.
struct PickedRows {
  PackedRows source;
  std::vector<int> indices;
};

// Opens a launch and adds to it, so no other may be opened while it is used.
class Packer {
 public:
  Packer(PlanBuilder& plan, const Metric& metric);

  // `descriptors` has the metric's type and length.
  DeviceTensor PackTensor(const DeviceTensor& descriptors);
  PackedRows Pack(const DeviceTensor& descriptors) {
    PackedRows packed = PackedRows::In(PackTensor(descriptors), metric_);
    packed.filled = descriptors.count;
    return packed;
  }

  // Joins rows that earlier launches packed.
  PackedRows Gather(std::vector<PickedRows> picks);

 private:
  void AddTask(Address source, Address indices, const PackedRows& target, uint32_t flip);

  PlanBuilder& plan_;
  const Metric metric_;
};

}  // namespace ocula::engine::match
