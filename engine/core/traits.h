// What planners may know of a device, and the limits that they enforce.
#pragma once

#include <cstdint>

#include "common/status.h"

namespace ocula::engine {

enum class DeviceKind { kGpu, kCpu };

struct DeviceTraits {
  // Which family of kernels to plan with. Either runs on any device.
  DeviceKind kernels = DeviceKind::kGpu;
  int compute_units = 1;
  bool has_float64 = true;
  // Whether kernels may use NVIDIA's inline assembly, as of compute capability 6.1.
  bool has_ptx = false;
  // Whether to plan for matrix units: those of 8.0 or, without has_ptx, their slow portable twin.
  bool has_matrix_units = false;
  // The most memory that one batch can have.
  int64_t max_workspace_bytes = int64_t{1} << 30;
  // The memory that outlives batches.
  int64_t resident_bytes = int64_t{1} << 30;
};

struct Limits {
  // Kernels index the elements of an image with 32 bits, so max_pixels cannot go higher.
  static constexpr int64_t kHighestMaxPixels = int64_t{1} << 28;

  int64_t max_pixels = 128'000'000;
  int64_t max_message_bytes = int64_t{512} << 20;

  absl::Status CheckReply(int64_t bytes) const {
    if (bytes <= max_message_bytes) return absl::OkStatus();
    return Exhausted("the reply would take ", bytes, " bytes; max_message_bytes is ",
                     max_message_bytes);
  }
};

}  // namespace ocula::engine
