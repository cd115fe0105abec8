#include "client/cpp/shm/shared_memory.h"

#include <algorithm>

#include "common/bulk_copy.h"
#include "common/status.h"

namespace ocula {
namespace {

// A smaller tensor crosses the wire in less time than a range takes to arrange.
constexpr int64_t kLeastWorthSharing = 64 << 10;
constexpr int64_t kMostGuess = 512 << 20;
// Other results are copied out, so that a caller who keeps many holds ordinary memory, as much as
// they take, and few regions.
constexpr int64_t kLeastToLeaveInPlace = 256 << 10;
constexpr int kMostLeftInPlace = 32;

int64_t Aligned(int64_t bytes) { return (bytes + 63) / 64 * 64; }

void Describe(const SharedRegion& region, int64_t offset, int64_t length, v1::SharedRange& range) {
  range.set_region(region.handle());
  range.set_offset(offset);
  range.set_length(length);
}

// The whole region as a caller sees it. The range is freed with the last copy of the owner, unless
// a fork has given it to another process too.
absl::StatusOr<WritableBytes> HandOut(const std::shared_ptr<SharedRegion>& region, int64_t start,
                                      int64_t end,
                                      const std::shared_ptr<const void>& held = nullptr) {
  OCULA_ASSIGN_OR_RETURN(const auto mapping, region->Mapping());
  return WritableBytes{mapping->bytes(),
                       {region.get(), [mapping, region, start, end, held](const void*) {
                          if (mapping->is_shared()) region->Free(start, end - start);
                        }}};
}

// Those that the request itself would carry.
int64_t BytesIn(const wire::ZeroCopyMessage& request, const v1::Tensor& field) {
  if (field.has_encoded()) return request.ViewFile(field).spec().bytes();
  return field.has_data() ? wire::BytesOf(field) : 0;
}

// Takes them out of the request, which names their place in a region instead.
Tensor MoveTo(const SharedRegion& region, int64_t start, int64_t length,
              const wire::ZeroCopyMessage& request, v1::Tensor& field) {
  const bool is_file = field.has_encoded();
  Tensor bytes = request.Detach(field);
  Describe(region, start, length, is_file ? *field.mutable_shared_file() : *field.mutable_shared());
  return bytes;
}

void AddRows(const Tensor& tensor, std::byte* target, BulkCopy& copy) {
  if (!tensor.is_packed()) return tensor.CopyTo(target, tensor.spec().row_bytes());
  copy.Add(target, {tensor.row(0), static_cast<size_t>(tensor.spec().bytes())});
}

}  // namespace

SharedMemory::StagedRequest::StagedRequest(SharedMemory& owner, wire::ZeroCopyMessage request)
    : owner_(owner),
      request_(std::move(request)),
      request_bytes_(std::max<int64_t>(request_.size(), 1)) {}

SharedRegion* SharedMemory::StagedRequest::region() const {
  return range_.region != nullptr || in_place_.empty() ? range_.region.get()
                                                       : in_place_.front().second.get();
}

void SharedMemory::StagedRequest::Free() {
  if (range_.region != nullptr) range_.region->Free(range_.start, range_.end - range_.start);
}

absl::Status SharedMemory::StagedRequest::Settle(const wire::ZeroCopyMessage& reply) {
  const auto& [region, start, end] = range_;
  int64_t reply_bytes = 0;
  int64_t used_end = start;
  std::vector<v1::Tensor*> shared;
  for (v1::Tensor* field : wire::TensorsOf(reply.message())) {
    if (!field->has_encoded()) reply_bytes += Aligned(wire::BytesOf(*field));
    if (!field->has_shared()) continue;
    const int64_t offset = field->shared().offset(), length = field->shared().length();
    if (region == nullptr || offset < start || length != wire::BytesOf(*field) ||
        length > start + room_ - offset) {
      return absl::InternalError("the reply is malformed: a tensor lies outside its room");
    }
    used_end = std::max(used_end, std::min(Aligned(offset + length), end));
    shared.push_back(field);
  }
  owner_.NoteReplyBytes(request_.message().GetDescriptor(), request_bytes_, reply_bytes);
  if (region == nullptr) return absl::OkStatus();

  region->Free(used_end, end - used_end);
  const bool stays = used_end - start >= kLeastToLeaveInPlace &&
                     owner_.kept_replies_.use_count() <= kMostLeftInPlace;
  // Results do not keep their region open.
  OCULA_ASSIGN_OR_RETURN(const WritableBytes results, HandOut(region->shared_from_this(), start,
                                                              used_end, owner_.kept_replies_));
  for (v1::Tensor* field : shared) {
    OCULA_ASSIGN_OR_RETURN(TensorSpec spec, wire::ReadSpec(*field));
    const auto bytes = results.bytes.subspan(field->shared().offset(), field->shared().length());
    OCULA_ASSIGN_OR_RETURN(const Tensor view,
                           Tensor::View(std::move(spec), bytes, 0, results.owner));
    reply.Attach(stays ? view : view.Clone(), *field);
  }
  return absl::OkStatus();
}

absl::StatusOr<WritableBytes> SharedMemory::Allocate(int64_t bytes) {
  if (bytes < kLeastWorthSharing) return AllocateBytes(bytes);
  OCULA_ASSIGN_OR_RETURN(const RegionPool::Range range,
                         regions_.Allocate(Aligned(bytes), absl::InfiniteFuture()));
  if (range.region == nullptr) return AllocateBytes(bytes);
  OCULA_ASSIGN_OR_RETURN(const WritableBytes whole, HandOut(range.region, range.start, range.end));
  return WritableBytes{whole.bytes.subspan(range.start, bytes), whole.owner};
}

absl::StatusOr<std::unique_ptr<SharedMemory::StagedRequest>> SharedMemory::Stage(
    const wire::ZeroCopyMessage& request, absl::Time deadline) {
  auto staged = std::make_unique<StagedRequest>(*this, request.Fork());
  wire::Message& message = staged->request_.message();
  const auto* output = wire::OutputField(message);
  std::vector<v1::Tensor*> inputs = wire::TensorsOf(message);
  const auto size = [&](const v1::Tensor* field) { return BytesIn(staged->request_, *field); };
  std::erase_if(inputs, [&](const v1::Tensor* field) { return size(field) < kLeastWorthSharing; });
  // Only a computation has an output. A write that was given up may still be made, so it must not
  // see what the caller does with the tensor next.
  if (output != nullptr)
    std::erase_if(inputs, [&](v1::Tensor* field) { return StageInPlace(*field, *staged); });
  int64_t input_bytes = 0;
  for (const v1::Tensor* field : inputs) input_bytes += Aligned(size(field));
  const int64_t room =
      output != nullptr ? GuessReplyBytes(message.GetDescriptor(), staged->request_bytes_) : 0;
  if (inputs.empty() && room < 4 * kLeastWorthSharing) return staged;

  OCULA_ASSIGN_OR_RETURN(staged->range_, regions_.Allocate(room + input_bytes, deadline));
  if (staged->range_.region == nullptr) return staged;
  const SharedRegion& region = *staged->range_.region;
  staged->room_ = room;
  int64_t place = staged->range_.start + room;
  BulkCopy copy;  // `request` keeps the tensors alive.
  for (v1::Tensor* field : inputs) {
    const Tensor tensor = MoveTo(region, place, size(field), staged->request_, *field);
    AddRows(tensor, &region.bytes()[place], copy);
    place += Aligned(tensor.spec().bytes());
  }
  copy.Run();
  if (output != nullptr) {
    auto& wanted =
        static_cast<v1::Output&>(*message.GetReflection()->MutableMessage(&message, output));
    Describe(region, staged->range_.start, room, *wanted.mutable_shared());
  }
  return staged;
}

bool SharedMemory::StageInPlace(v1::Tensor& field, StagedRequest& staged) {
  if (!field.has_data()) return false;
  const absl::StatusOr<Tensor> input = staged.request_.View(field, "");
  // One with no owner may change as soon as a stream has taken it.
  if (!input.ok() || input->owner() == nullptr) return false;
  RegionPool::Range range = regions_.Find(*input);
  if (range.region == nullptr) return false;
  staged.in_place_.emplace_back(
      MoveTo(*range.region, range.start, range.end - range.start, staged.request_, field),
      range.region);
  return true;
}

// Whatever does not fit comes in the message, so a guess will do. It spares the client from knowing
// the size of every operation's results.
int64_t SharedMemory::GuessReplyBytes(Kind kind, int64_t request_bytes) {
  const std::lock_guard lock(ratios_mutex_);
  const auto known = reply_ratios_.find(kind);
  // At first it is that of most operations: float32 or int32 for each byte. A stream's flow has
  // only one frame in its request, and so twice that.
  const double first_guess = kind->name().ends_with("StreamRequest") ? 8 : 4;
  const double ratio = known != reply_ratios_.end() ? known->second : first_guess;
  const double bytes = 1.02 * ratio * static_cast<double>(request_bytes);
  return Aligned(static_cast<int64_t>(std::min<double>(bytes, kMostGuess)));
}

void SharedMemory::NoteReplyBytes(Kind kind, int64_t request_bytes, int64_t reply_bytes) {
  if (reply_bytes == 0) return;
  const std::lock_guard lock(ratios_mutex_);
  double& ratio = reply_ratios_[kind];
  // It falls slowly, since calls with large and small results may alternate.
  ratio =
      std::max(static_cast<double>(reply_bytes) / static_cast<double>(request_bytes), 0.9 * ratio);
}

}  // namespace ocula
