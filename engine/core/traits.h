// What planners may know of a device, and the limits that they enforce.
#pragma once

#include <algorithm>
#include <cstdint>

#include "absl/status/status.h"
#include "absl/time/time.h"

namespace ocula::engine {

enum class DeviceKind { kGpu, kCpu };

// No kernel has larger work-groups, and those for GPUs need a device that allows these.
inline constexpr int kLargestGroupSize = 256;

struct DeviceTraits {
  // An estimate, which is seldom out by more than a few times.
  absl::Duration TimeFor(double work) const;
  // For a kernel that both families share, which must work with any smaller power of two.
  int GroupSize(int wanted) const { return std::min(wanted, max_group_size); }

  // Which family of kernels to plan with. Either runs on any device.
  DeviceKind kernels = DeviceKind::kGpu;
  int compute_units = 1;
  int max_group_size = kLargestGroupSize;  // A power of two.
  // A work-group's. Every device has this much, so only a planner that wants more need look.
  int64_t local_bytes = 32 << 10;
  bool has_float64 = true;
  // Whether kernels may use NVIDIA's inline assembly, as of compute capability 6.1.
  bool has_ptx = false;
  // Whether that includes the minima of pairs of 16-bit numbers, as it does from 9.0 on.
  bool has_paired_minima = false;
  // Whether to plan for matrix units: those of 8.0 or, without has_ptx, their slow portable twin.
  bool has_matrix_units = false;
  // Whether those only emulate products of single bits, as they do from 10.0 on.
  bool emulates_bit_products = false;
  // The most memory that one batch can have.
  int64_t max_workspace_bytes = int64_t{1} << 30;
  // The memory that outlives batches.
  int64_t resident_bytes = int64_t{1} << 30;
  // Of each compute unit, in the units of Plan::work.
  double work_per_second = 1e11;
};

struct Limits {
  // Kernels index the elements of an image with 32 bits, so neither pixels nor rows can go higher.
  static constexpr int64_t kHighestCount = int64_t{1} << 28;

  // These are RESOURCE_EXHAUSTED past the limit.
  absl::Status CheckRows(absl::string_view field, int64_t rows) const;
  absl::Status CheckReply(int64_t bytes) const;
  absl::Status CheckTime(absl::Duration estimate) const;

  int64_t max_pixels = 128'000'000;
  int64_t max_rows = 100'000'000;
  int64_t max_reply_bytes = int64_t{512} << 20;
  absl::Duration max_compute_time = absl::Minutes(2);
};

}  // namespace ocula::engine
