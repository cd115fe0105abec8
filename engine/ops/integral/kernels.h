// The host's side of kernels/integral.
#pragma once

#include <string>

#include "engine/core/plan.h"
#include "engine/core/traits.h"
#include "ocula/geometry.h"

namespace ocula::engine::integral {

#include "kernels/integral/tasks.inc"

// A region of an image on the device, as kernels read it.
struct SummedImage {
  // `region` must lie inside `image`.
  SummedImage(const DeviceTensor& image, const Rect& region);

  TensorSpec spec;  // The region's.
  Address address;
  Picture picture;
};

// The kStore constant of int32, int64, float32 or float64.
int StoreCode(ElementType type);

// The file that defines WidestFloat.
std::string WidestFloatFile(const DeviceTraits& device);

}  // namespace ocula::engine::integral
