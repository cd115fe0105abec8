#include "engine/opencl/device.h"

#include <algorithm>

#include "common/status.h"
#include "engine/opencl/executor.h"

namespace ocula::opencl {
namespace {

using engine::DeviceKind;

absl::StatusOr<cl::CommandQueue> NewQueue(const cl::Context& context, const cl::Device& device) {
  cl_int code = CL_SUCCESS;
  cl::CommandQueue queue(context, device, CL_QUEUE_PROFILING_ENABLE, &code);
  OCULA_RETURN_IF_ERROR(Check(code, "creating a queue"));
  return queue;
}

// NVIDIA's, such as 90 for 9.0, or 0 on another vendor's device.
cl_uint ComputeCapability(const FoundDevice& found) {
  if (found.description.platform != "NVIDIA CUDA") return 0;
  return 10 * found.device.getInfo<CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV>() +
         found.device.getInfo<CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV>();
}

// Each queue's workspace and the resident memory get an equal share.
MemoryBudget Divide(const FoundDevice& found, int64_t bytes) {
  const bool is_gpu = found.description.kind == DeviceKind::kGpu;
  // A GPU can upload, compute and download at once. On a CPU, a second queue only lets a short
  // request pass a long one.
  const int queues = is_gpu ? 3 : 2;
  if (bytes == 0) bytes = found.description.memory_bytes / 4 * (is_gpu ? 3 : 2);
  const auto largest = static_cast<int64_t>(found.device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>());
  const int64_t share = std::min(bytes / (queues + 1), largest);
  return {.workspace_bytes = share, .queues = queues, .resident_bytes = share};
}

class ContextDevice final : public Device {
 public:
  ContextDevice(const FoundDevice& found, const cl::Context& context,
                const cl::CommandQueue& mapping_queue, const DeviceOptions& options,
                engine::Observer& observer)
      : found_(found),
        context_(context),
        budget_(Divide(found, options.max_device_bytes)),
        traits_{
            .kernels = options.kernels.value_or(found.description.kind),
            .compute_units = static_cast<int>(found.device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()),
            .has_float64 = found.device.getInfo<CL_DEVICE_DOUBLE_FP_CONFIG>() != 0,
            .has_ptx = !options.kernels && ComputeCapability(found) >= 61,
            .has_matrix_units = !options.kernels && ComputeCapability(found) >= 80,
            .max_workspace_bytes = budget_.workspace_bytes,
            .resident_bytes = budget_.resident_bytes},
        max_launch_items_(options.max_launch_items),
        programs_(context, found, options.cache_dir, observer),
        memory_(context, mapping_queue, budget_, this) {}

  const engine::DeviceDescription& description() const override { return found_.description; }
  const engine::DeviceTraits& traits() const override { return traits_; }
  void ReleaseIdleMemory() override { memory_.ReleaseIdle(); }

  absl::StatusOr<std::vector<std::unique_ptr<engine::Queue>>> OpenQueues() override {
    std::vector<std::unique_ptr<engine::Queue>> queues;
    for (int i = 0; i < budget_.queues; ++i) {
      OCULA_ASSIGN_OR_RETURN(queues.emplace_back(), NewExecutor());
    }
    return queues;
  }

  absl::StatusOr<Measurement> Measure(const engine::Plan& plan,
                                      const MeasureOptions& options) override {
    OCULA_ASSIGN_OR_RETURN(const std::unique_ptr<Executor> executor, NewExecutor());
    return executor->Measure(plan, options);
  }

 private:
  absl::StatusOr<std::unique_ptr<Executor>> NewExecutor() {
    OCULA_ASSIGN_OR_RETURN(cl::CommandQueue queue, NewQueue(context_, found_.device));
    return std::make_unique<Executor>(std::move(queue), programs_, memory_, max_launch_items_);
  }

  const FoundDevice found_;
  const cl::Context context_;
  const MemoryBudget budget_;
  const engine::DeviceTraits traits_;
  const int64_t max_launch_items_;
  ProgramCache programs_;
  DeviceMemory memory_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Device>> Device::Open(int index, const DeviceOptions& options,
                                                     engine::Observer& observer) {
  const std::vector<FoundDevice> all = FindDevices();
  if (index < 0 || index >= std::ssize(all)) return Invalid("there is no device ", index);
  const FoundDevice& found = all[index];
  cl_int code = CL_SUCCESS;
  const cl::Context context(found.device, nullptr, nullptr, nullptr, &code);
  OCULA_RETURN_IF_ERROR(Check(code, absl::StrCat("opening ", found.description.name)));
  OCULA_ASSIGN_OR_RETURN(const cl::CommandQueue mapping_queue, NewQueue(context, found.device));
  return std::make_unique<ContextDevice>(found, context, mapping_queue, options, observer);
}

}  // namespace ocula::opencl
