// The launches that make one table. They assume what PlanIntegral() has checked.
#pragma once

#include "engine/core/plan_builder.h"
#include "engine/ops/integral/kernels.h"

namespace ocula::engine::integral {

enum class TableKind { kSum, kSquaredSum, kTiltedSum };

// No entry of a table of this integer image has a greater magnitude.
int64_t LargestEntry(const TensorSpec& image, TableKind kind);
bool FitsInt32(const TensorSpec& image, TableKind kind);

// It makes the same launches whatever the image's shape, so that any shapes can share a batch. Only
// a float table of integers has a choice of kernels, by how large its sums may be.
DeviceTensor PlanTable(PlanBuilder& plan, const SummedImage& image, TableKind kind,
                       ElementType type);

}  // namespace ocula::engine::integral
