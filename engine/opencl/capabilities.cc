#include "engine/opencl/capabilities.h"

#include <algorithm>
#include <bit>

namespace ocula::opencl {

engine::DeviceTraits TraitsOf(const Capabilities& device,
                              std::optional<engine::DeviceKind> kernels) {
  using enum engine::DeviceKind;
  const auto group_size =
      static_cast<unsigned>(std::min<int64_t>(device.max_group_size, engine::kLargestGroupSize));
  const bool fits_tiles = group_size == engine::kLargestGroupSize;
  const int capability = kernels || !fits_tiles ? 0 : device.compute_capability;
  return {.kernels = kernels.value_or(fits_tiles ? device.kind : kCpu),
          .compute_units = device.compute_units,
          .max_group_size = static_cast<int>(std::bit_floor(group_size)),
          .local_bytes = device.local_bytes,
          .has_float64 = device.has_float64,
          .has_ptx = capability >= 61,
          .has_paired_minima = capability >= 90,
          .has_matrix_units = capability >= 80,
          .emulates_bit_products = capability >= 100,
          .work_per_second = device.kind == kGpu ? 1e11 : 2e10};
}

}  // namespace ocula::opencl
