// The host's side of kernels/filter.
#pragma once

#include <string>

#include "engine/ops/image/kernels.h"
#include "ocula/morphology_options.h"

namespace ocula::engine::filter {

using image::FormatOf;
using image::Grid;
using image::RowFormat;
#include "kernels/filter/tasks.inc"

inline bool UsesStrips(const PlanBuilder& plan) {
  return plan.device().kernels == DeviceKind::kCpu;
}

// Of the program that pads and blurs.
KernelSpec Kernel(const PlanBuilder& plan, std::string name);

absl::Status CheckBorder(Border border);

// An image with the border that a window of this size needs.
struct Padded {
  DeviceTensor tensor;
  int unused = 0;  // The elements of each row that come before the first window.
};
absl::StatusOr<Padded> PlanPadding(PlanBuilder& plan, const DeviceTensor& image, Size window,
                                   Border border);

}  // namespace ocula::engine::filter
