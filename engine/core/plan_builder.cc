#include "engine/core/plan_builder.h"

#include <algorithm>
#include <limits>

#include "common/range_allocator.h"
#include "common/status.h"
#include "engine/core/arithmetic.h"
#include "engine/core/linked_batch.h"

namespace ocula::engine {
namespace {

// Sums of buffers this large cannot overflow, and no device has one.
constexpr int64_t kMaxBufferBytes = int64_t{1} << Address::kOffsetBits;

constexpr double kWorkPerByte = 5;
constexpr double kWorkPerItem = 200;

// A transfer costs about as much as copying this on the host. One that changes the pitch pays for
// each row too.
bool DeservesOwnTransfer(const TensorSpec& spec, int64_t host_pitch) {
  return spec.bytes() >= (256 << 10) &&
         (host_pitch == DevicePitch(spec) || spec.row_bytes() >= 512);
}

}  // namespace

int64_t DevicePitch(const TensorSpec& spec) {
  return spec.shape.size() == 1 ? spec.row_bytes() : RoundUp(spec.row_bytes(), kRowAlignment);
}

DeviceTensor PlanBuilder::Upload(const Tensor& tensor) {
  DeviceTensor uploaded = NewTensor(tensor.spec());
  plan_.uploads.push_back({tensor, uploaded.address});
  return uploaded;
}

Address PlanBuilder::UploadBytes(std::span<const std::byte> bytes,
                                 std::shared_ptr<const void> owner) {
  const TensorSpec spec{ElementType::kUint8, {std::ssize(bytes)}};
  const Address address = Upload(*Tensor::View(spec, bytes, 0, std::move(owner))).address;
  // Whatever its size, since a table's addresses are resolved in the staged copy.
  Buffer& buffer = plan_.buffers.back();
  buffer.region = Region::kUpload;
  buffer.offset = std::exchange(plan_.upload_bytes, plan_.upload_bytes + buffer.bytes);
  return address;
}

DeviceTensor PlanBuilder::Use(const ResidentTensor& tensor) {
  DeviceTensor used = NewTensor(tensor.spec);
  plan_.buffers.back().region = Region::kResident;
  plan_.buffers.back().offset = tensor.block->offset;
  plan_.resident.push_back(tensor.block);
  kept_[used.address.buffer()] = tensor;
  return used;
}

DeviceTensor PlanBuilder::NewTensor(TensorSpec spec) {
  const Address address = NewBuffer(spec.rows() * DevicePitch(spec));
  return {std::move(spec), address};
}

DeviceTensor PlanBuilder::NewTensor(TensorSpec spec, Address count) {
  DeviceTensor counted = NewTensor(std::move(spec));
  counted.count = count;
  return counted;
}

Room PlanBuilder::NewRoom(int64_t guess) {
  const size_t index = plan_.rooms.size();
  const int64_t wanted = index < room_wanted_.size() ? room_wanted_[index] : 0;
  return plan_.rooms.emplace_back(Room{std::max(guess, wanted), NewCount()});
}

Address PlanBuilder::NewBuffer(int64_t bytes) {
  plan_.buffers.push_back(
      {.bytes = RoundUp(std::min(bytes, kMaxBufferBytes) + kBufferSlack, kBufferAlignment)});
  lifetimes_.emplace_back();
  return Address(plan_.buffers.size() - 1);
}

void PlanBuilder::StartLaunch(const KernelSpec& kernel) {
  const bool repeats =
      !plan_.launches.empty() && plan_.kernels[plan_.launches.back().kernel] == kernel;
  const size_t index = repeats ? plan_.launches.back().kernel
                               : std::ranges::find(plan_.kernels, kernel) - plan_.kernels.begin();
  if (index == plan_.kernels.size()) plan_.kernels.push_back(kernel);
  plan_.launches.push_back({.kernel = index});
}

void PlanBuilder::AddTaskBytes(std::span<const std::byte> task, size_t addresses, int64_t groups) {
  Launch& launch = plan_.launches.back();
  launch.task_bytes = task.size();
  launch.addresses_per_task = addresses;
  launch.tasks.insert(launch.tasks.end(), task.begin(), task.end());
  launch.groups.push_back(groups);
  AddWork(kWorkPerItem * static_cast<double>(groups) *
          plan_.kernels[launch.kernel].program.group_size);
  NoteUses(task.data(), addresses);
}

void PlanBuilder::NoteUses(const void* addresses, size_t count) {
  for (const Address address : std::span(static_cast<const Address*>(addresses), count)) {
    if (!address) continue;
    Lifetime& lifetime = lifetimes_[address.buffer()];
    lifetime.last = Narrow(std::ssize(plan_.launches)) - 1;
    if (lifetime.first < 0) lifetime.first = lifetime.last;
  }
}

void PlanBuilder::Download(const DeviceTensor& tensor) {
  reply_bytes_ += tensor.spec.bytes();
  plan_.downloads.push_back({tensor});
}

void PlanBuilder::ReadBack(const DeviceTensor& tensor) {
  plan_.downloads.push_back({tensor, /*is_read_back=*/true});
}

Kept PlanBuilder::Keep(const DeviceTensor& tensor) {
  const auto [kept, is_new] = kept_.try_emplace(tensor.address.buffer(), plan_.kept.size());
  if (!is_new) return kept->second;
  Buffer& buffer = plan_.buffers[tensor.address.buffer()];
  buffer.region = Region::kKept;
  buffer.offset = 0;  // A constant had one among the staged uploads.
  plan_.kept.push_back(tensor);
  return kept->second;
}

void PlanBuilder::PlaceTransfers() {
  const auto place = [this](Address address, bool is_direct, Region staged, int64_t& staged_bytes) {
    Buffer& buffer = plan_.buffers[address.buffer()];
    if (buffer.region != Region::kScratch) return;
    buffer.region = is_direct ? Region::kDirect : staged;
    int64_t& end = is_direct ? plan_.direct_bytes : staged_bytes;
    buffer.offset = std::exchange(end, end + buffer.bytes);
  };
  for (const auto& [tensor, address] : plan_.uploads) {
    place(address, DeservesOwnTransfer(tensor.spec(), tensor.row_stride()), Region::kUpload,
          plan_.upload_bytes);
  }
  for (const Plan::Download& download : plan_.downloads) {
    const auto& [spec, address, count] = download.tensor;
    place(address, DeservesOwnTransfer(spec, spec.row_bytes()), Region::kDownload,
          plan_.download_bytes);
    if (count) place(count, false, Region::kDownload, plan_.download_bytes);
  }
  for (const Room& room : plan_.rooms)
    place(room.wanted, false, Region::kDownload, plan_.download_bytes);
}

void PlanBuilder::PlaceScratch() {
  // Even moments start a launch and odd ones end it.
  std::vector<std::pair<int, size_t>> events;
  events.reserve(2 * plan_.buffers.size());
  for (size_t i = 0; i < plan_.buffers.size(); ++i) {
    if (plan_.buffers[i].region != Region::kScratch || lifetimes_[i].first < 0) continue;
    events.emplace_back(2 * lifetimes_[i].first, i);
    events.emplace_back(2 * lifetimes_[i].last + 1, i);
  }
  std::ranges::sort(events);
  RangeAllocator ranges(std::numeric_limits<int64_t>::max());
  for (const auto& [moment, index] : events) {
    Buffer& buffer = plan_.buffers[index];
    if (moment % 2 == 0) {
      buffer.offset = ranges.Allocate(buffer.bytes).value_or(0);
      plan_.scratch_bytes = std::max(plan_.scratch_bytes, buffer.offset + buffer.bytes);
    } else {
      ranges.Free(buffer.offset, buffer.bytes);
    }
  }
}

absl::StatusOr<Plan> PlanBuilder::Finish() && {
  if (plan_.buffers.size() > Address::kMaxBuffers) {
    return Exhausted("the request needs ", plan_.buffers.size(), " buffers; the limit is ",
                     Address::kMaxBuffers);
  }
  OCULA_RETURN_IF_ERROR(limits_.CheckReply(reply_bytes_));

  int64_t kept_bytes = 0;
  for (const DeviceTensor& tensor : plan_.kept)
    kept_bytes += plan_.buffers[tensor.address.buffer()].bytes;
  if (kept_bytes > device_.resident_bytes) {
    return Exhausted("the request keeps ", kept_bytes, " bytes on the device, which has room for ",
                     device_.resident_bytes, " (see --max_device_bytes)");
  }

  PlaceTransfers();
  PlaceScratch();
  plan_.workspace_bytes = TableBytes(plan_) + plan_.upload_bytes + plan_.download_bytes +
                          plan_.direct_bytes + plan_.scratch_bytes;
  if (plan_.workspace_bytes > device_.max_workspace_bytes) {
    return Exhausted("the request needs ", plan_.workspace_bytes,
                     " bytes of device memory; one request may have ", device_.max_workspace_bytes,
                     " (see --max_device_bytes)");
  }

  plan_.work += kWorkPerByte * static_cast<double>(plan_.workspace_bytes);
  OCULA_RETURN_IF_ERROR(CheckTime());

  for (const KernelSpec& kernel : plan_.kernels)
    absl::StrAppend(&plan_.signature, kernel.Key(), ";");
  for (const Launch& launch : plan_.launches) absl::StrAppend(&plan_.signature, launch.kernel, " ");
  plan_.memos = std::move(memory_.memos);
  return std::move(plan_);
}

}  // namespace ocula::engine
