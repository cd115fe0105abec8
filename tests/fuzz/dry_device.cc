#include "tests/fuzz/dry_device.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <stdexcept>

#include "common/status.h"
#include "engine/core/linked_batch.h"

namespace ocula::fuzz {
namespace {

using engine::Plan;

// A plan with larger transfers is checked but not linked, which keeps each run short.
constexpr int64_t kMaxTransferBytes = int64_t{16} << 20;

void CheckLaunch(const Plan& plan, const engine::Launch& launch) {
  Require(launch.tasks.size() == launch.groups.size() * launch.task_bytes,
          "a launch's tasks are of one type");
  int64_t groups = 0;
  for (size_t task = 0; task < launch.groups.size(); ++task) {
    Require(launch.groups[task] >= 0, "a task's groups are not negative");
    groups += launch.groups[task];
    if (launch.groups[task] == 0) continue;  // Nothing reads it.
    for (size_t i = 0; i < launch.addresses_per_task; ++i) {
      engine::Address address;
      std::memcpy(&address, &launch.tasks[task * launch.task_bytes + i * sizeof address],
                  sizeof address);
      Require(!address || (address.buffer() < plan.buffers.size() &&
                           address.offset() < plan.buffers[address.buffer()].bytes),
              "a task's addresses are within their buffers");
    }
  }
  Require(groups <= std::numeric_limits<int32_t>::max(), "a launch's groups fit 31 bits");
}

}  // namespace

void Require(bool holds, absl::string_view what) {
  if (!holds) throw std::logic_error(absl::StrCat("it is not so that ", what));
}

absl::StatusOr<engine::JobResult> DryDevice::Run(const engine::Planner& planner) const {
  OCULA_ASSIGN_OR_RETURN(const Plan plan, engine::MakePlan(planner, traits_, {}));
  Require(std::isfinite(plan.work) && plan.work >= 0, "a plan's work is a count");
  for (const engine::Launch& launch : plan.launches) CheckLaunch(plan, launch);
  int64_t result_bytes = 0;
  for (const Plan::Download& each : plan.downloads) result_bytes += each.tensor.spec.bytes();
  if (std::max(plan.download_bytes, result_bytes) + plan.upload_bytes > kMaxTransferBytes)
    return Exhausted("the job is too large for a dry device");

  engine::JobResult result;
  for (const engine::DeviceTensor& tensor : plan.kept) {
    result.kept.push_back({tensor.spec, std::make_shared<engine::ResidentBlock>(
                                            engine::ResidentBlock{.device = this})});
  }
  const engine::LinkedBatch batch({{&plan, result.kept}});
  Require(batch.workspace_bytes() <= plan.workspace_bytes, "a batch fits its plans' workspace");
  // Strings, since the library fills them without the fuzzer's instrumentation.
  std::string upload(batch.upload_bytes(), 0);
  batch.WriteUpload(reinterpret_cast<std::byte*>(upload.data()));
  const auto zeros = std::make_shared<std::string>(batch.download_bytes(), 0);
  const WritableBytes staged{std::as_writable_bytes(std::span(*zeros)), zeros};
  for (const auto& [tensor, is_read_back] : plan.downloads) {
    if (tensor.count) {  // It is zero, as everything is.
      TensorSpec none = tensor.spec;
      none.shape[0] = 0;
      result.tensors.push_back(*Tensor::FromBytes(none, ""));
      continue;
    }
    result.tensors.push_back(
        batch.PlaceOf(0, tensor.address).region == engine::Region::kDownload
            ? batch.ViewStaged(0, tensor, staged)
            : *Tensor::FromBytes(tensor.spec, std::string(tensor.spec.bytes(), 0)));
  }
  return result;
}

engine::JobRunner DryDevice::MakeRunner() const {
  return engine::JobRunner(
      {.submit = [this](const engine::Job& job) { job.on_done(Run(job.planner)); },
       .device = this,
       .traits = traits_});
}

const std::vector<DryDevice>& DryDevices() {
  static const std::vector<DryDevice> devices = {
      DryDevice({.compute_units = 132,
                 .has_ptx = true,
                 .has_matrix_units = true,
                 .max_workspace_bytes = int64_t{16} << 30,
                 .resident_bytes = int64_t{16} << 30}),
      DryDevice({.compute_units = 6,
                 .has_float64 = false,
                 .max_workspace_bytes = int64_t{4} << 20,
                 .resident_bytes = int64_t{4} << 20}),
      DryDevice({.kernels = engine::DeviceKind::kCpu, .compute_units = 2})};
  return devices;
}

}  // namespace ocula::fuzz
