// One launch of erosion or dilation: how an element's runs map onto the device.
#pragma once

#include <vector>

#include "engine/core/plan_builder.h"
#include "engine/ops/morphology/element.h"

namespace ocula::engine {

enum class Extreme { kMinimum, kMaximum };

// What a pass stores, in the order of the kernel's constants.
struct Combine {
  enum Kind { kResult, kResultMinusOther, kOtherMinusResult };

  Kind kind = kResult;
  Address other;  // An image of the same spec.
};

// An element, placed among a plan's constants for any number of launches on images of one spec.
class MorphologyPass {
 public:
  MorphologyPass(PlanBuilder& plan, const TensorSpec& image, const std::vector<Run>& runs,
                 const MorphologyOptions& options);

  DeviceTensor Apply(PlanBuilder& plan, const DeviceTensor& source, Extreme extreme,
                     const Combine& combine) const;

 private:
  KernelSpec kernel_;
  int64_t groups_ = 0;
  Border border_;
  Address border_value_;
  Address blocks_;
  Address probes_;
  int block_count_ = 0;
};

}  // namespace ocula::engine
