#include "engine/opencl/device.h"

#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <mutex>

#include "common/status.h"
#include "engine/opencl/capabilities.h"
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
int ComputeCapability(const FoundDevice& found) {
  if (!found.is_nvidia) return 0;
  return static_cast<int>(10 * found.device.getInfo<CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV>() +
                          found.device.getInfo<CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV>());
}

// The resident memory is one more share.
MemoryBudget Divide(const FoundDevice& found, const DeviceOptions& options) {
  const bool is_gpu = found.description.kind == DeviceKind::kGpu;
  int64_t bytes = options.max_device_bytes;
  if (bytes == 0) bytes = found.description.memory_bytes / 4 * (is_gpu ? 3 : 2);
  const auto largest = static_cast<int64_t>(found.device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>());
  const int64_t share = std::min(bytes / (engine::kWorkspaceShares + 1), largest);
  return {
      .workspace_bytes = share, .resident_bytes = share, .input_bytes = options.max_input_bytes};
}

Capabilities CapabilitiesOf(const FoundDevice& found, const DeviceOptions& options) {
  const cl::Device& device = found.device;
  return {.kind = found.description.kind,
          .compute_units = static_cast<int>(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()),
          .max_group_size =
              static_cast<int64_t>(std::min(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
                                            device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>().at(0))),
          .local_bytes = std::min(static_cast<int64_t>(device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>()),
                                  options.max_local_bytes),
          .has_float64 = device.getInfo<CL_DEVICE_DOUBLE_FP_CONFIG>() != 0,
          .compute_capability = ComputeCapability(found)};
}

// The kernels that a device falls back through.
enum class Tier { kOwn, kPortable, kSmallest };

engine::DeviceTraits TraitsAt(Tier tier, const FoundDevice& found, const MemoryBudget& budget,
                              const DeviceOptions& options) {
  Capabilities capabilities = CapabilitiesOf(found, options);
  if (tier != Tier::kOwn) capabilities.compute_capability = 0;
  if (tier == Tier::kSmallest) capabilities.max_group_size = 1;
  engine::DeviceTraits traits = TraitsOf(capabilities, options.kernels);
  traits.max_workspace_bytes = budget.workspace_bytes;
  traits.resident_bytes = budget.resident_bytes;
  return traits;
}

// Compilers and CPU drivers free much through malloc, which keeps it for threads that may be gone.
void TrimHeap() { malloc_trim(0); }

class ContextDevice final : public Device {
 public:
  ContextDevice(const FoundDevice& found, const DeviceOptions& options, engine::Observer& observer)
      : found_(found),
        options_(options),
        observer_(observer),
        budget_(Divide(found, options)),
        own_traits_(TraitsAt(Tier::kOwn, found, budget_, options)),
        portable_traits_(TraitsAt(Tier::kPortable, found, budget_, options)),
        smallest_traits_(TraitsAt(Tier::kSmallest, found, budget_, options)),
        is_portable_(!own_traits_.has_ptx) {}

  const engine::DeviceDescription& description() const override { return found_.description; }
  const engine::DeviceTraits& traits() const override {
    if (is_smallest_) return smallest_traits_;
    return is_portable_ ? portable_traits_ : own_traits_;
  }
  bool DropVendorKernels() override {
    const bool was_too_large = has_met_too_large_.exchange(false);
    if (!is_portable_.exchange(true)) return true;
    return was_too_large && !options_.kernels && !wants_smallest_.exchange(true);
  }
  int generation() const override { return generation_; }
  absl::Status Build(const engine::ProgramSpec& program, bool is_serving) override {
    // NVIDIA's children each need a context, which would make warming up several times longer.
    const bool in_child = found_.is_pocl || (found_.is_nvidia && is_serving);
    return context_->programs.Get(program, in_child).status();
  }
  // Only a serving thread calls this, and none exists during a rebuild.
  void ReleaseIdleMemory() override {
    context_->memory.ReleaseIdle();
    TrimHeap();
  }

  engine::MemoryUse memory_use() const override {
    const std::lock_guard lock(mutex_);
    return context_ != nullptr ? context_->memory.use() : engine::MemoryUse{};
  }

  std::optional<WritableBytes> TryLeasePinned(int64_t bytes) override {
    const std::lock_guard lock(mutex_);
    return context_ != nullptr ? context_->memory.TryLeaseInput(bytes) : std::nullopt;
  }

  std::shared_ptr<const void> Pin(std::span<std::byte> bytes) override {
    if (found_.description.kind != DeviceKind::kGpu) return nullptr;
    std::unique_lock lock(mutex_);
    if (context_ == nullptr) return nullptr;
    const cl::CommandQueue queue = context_->mapping_queue;
    lock.unlock();
    auto block = NewPinned(queue, std::ssize(bytes), bytes.data());
    return block.ok() ? *std::move(block) : nullptr;
  }

  absl::Status Rebuild() override {
    ++generation_;
    // Only now, since the families lay resident tensors out differently.
    is_smallest_ = wants_smallest_.load();
    Replace(nullptr);  // First, since the device may not have the memory for both.
    TrimHeap();
    return Connect();
  }

  absl::Status Connect() {
    cl_int code = CL_SUCCESS;
    const cl::Context context(found_.device, nullptr, nullptr, nullptr, &code);
    OCULA_RETURN_IF_ERROR(Check(code, absl::StrCat("opening ", found_.description.name)));
    OCULA_ASSIGN_OR_RETURN(const cl::CommandQueue mapping_queue, NewQueue(context, found_.device));
    Replace(std::make_unique<Context>(*this, context, mapping_queue));
    return absl::OkStatus();
  }

  absl::StatusOr<std::unique_ptr<engine::Queue>> OpenQueue() override { return NewExecutor(); }

  absl::StatusOr<Measurement> Measure(const engine::Plan& plan,
                                      const MeasureOptions& options) override {
    OCULA_ASSIGN_OR_RETURN(const std::unique_ptr<Executor> executor, NewExecutor());
    return executor->Measure(plan, options);
  }

 private:
  // All that a rebuild replaces.
  struct Context {
    Context(ContextDevice& device, const cl::Context& its_context,
            const cl::CommandQueue& its_mapping_queue)
        : context(its_context),
          mapping_queue(its_mapping_queue),
          programs(its_context, device.found_, device.options_, device, device.observer_),
          memory(its_context, mapping_queue, device.budget_, &device) {}

    const cl::Context context;
    const cl::CommandQueue mapping_queue;
    ProgramCache programs;
    DeviceMemory memory;
  };

  // The old one is destroyed outside the lock, since that may hang.
  void Replace(std::unique_ptr<Context> context) {
    const std::lock_guard lock(mutex_);
    context_.swap(context);
  }

  absl::StatusOr<std::unique_ptr<Executor>> NewExecutor() {
    OCULA_ASSIGN_OR_RETURN(cl::CommandQueue queue, NewQueue(context_->context, found_.device));
    return std::make_unique<Executor>(
        std::move(queue), context_->programs, context_->memory,
        Executor::Options{.shape = LaunchShape(found_, options_.max_launch_items),
                          .compute_units = own_traits_.compute_units,
                          .local_bytes = own_traits_.local_bytes,
                          .waits_spin = found_.is_nvidia,
                          // NVIDIA's queues share one copy of a buffer, and waiting there slows a
                          // flow stream by a quarter. See docs/internals/kernels.md.
                          .orders_resident = !found_.is_nvidia,
                          .on_too_large = [this] { has_met_too_large_ = true; }});
  }

  const FoundDevice found_;
  const DeviceOptions options_;
  engine::Observer& observer_;
  const MemoryBudget budget_;
  const engine::DeviceTraits own_traits_;
  const engine::DeviceTraits portable_traits_;
  const engine::DeviceTraits smallest_traits_;
  std::atomic<bool> is_portable_;
  std::atomic<bool> has_met_too_large_ = false;
  std::atomic<bool> wants_smallest_ = false;
  std::atomic<bool> is_smallest_ = false;
  std::atomic<int> generation_ = 0;
  mutable std::mutex mutex_;  // Between replacing the context and asking for its memory.
  std::unique_ptr<Context> context_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Device>> Device::Open(int index, const DeviceOptions& options,
                                                     engine::Observer& observer) {
  const std::vector<FoundDevice> all = FindDevices();
  if (index < 0 || index >= std::ssize(all)) return Invalid("there is no device ", index);
  auto device = std::make_unique<ContextDevice>(all[index], options, observer);
  OCULA_RETURN_IF_ERROR(device->Connect());
  return device;
}

}  // namespace ocula::opencl
