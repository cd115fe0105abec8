#include "client/cpp/shm/region_pool.h"

#include <sys/resource.h>

#include <algorithm>

#include "absl/time/clock.h"
#include "common/memory_limit.h"
#include "common/status.h"

namespace ocula {
namespace {

constexpr int64_t kLeastRegionBytes = 2 << 20;
// Of the memory that the process may use, the part that may be regions.
constexpr int64_t kShareOfMemory = 8;
constexpr absl::Duration kPauseAfterRefusal = absl::Seconds(1);
// A server that offers nothing is most likely on another host, and asking costs a round trip.
constexpr absl::Duration kPauseAfterNoOffer = absl::Minutes(5);

// A file that passed its limit would kill the process.
bool FitsLimits(int64_t size, int64_t others) {
  rlimit file{};
  getrlimit(RLIMIT_FSIZE, &file);
  return std::cmp_less_equal(size, file.rlim_cur) &&
         size + others <= MemoryLimit() / kShareOfMemory;
}

}  // namespace

RegionPool::~RegionPool() {
  for (const auto& region : regions_) region->Close();
}

absl::StatusOr<RegionPool::Range> RegionPool::Allocate(int64_t size, absl::Time deadline) {
  if (Range range = Take(size); range.region != nullptr) return range;
  const absl::Time now = absl::Now();
  const absl::Time until =
      now +
      (socket_path_.empty() ? std::min(absl::Seconds(1), (deadline - now) / 2) : absl::Seconds(10));
  // While another call makes room, this one goes without.
  const std::unique_lock lock(growing_, std::try_to_lock);
  if (lock && now >= next_try_) OCULA_RETURN_IF_ERROR(Grow(size, until));
  return Take(size);
}

RegionPool::Range RegionPool::Find(const Tensor& tensor) {
  const std::lock_guard lock(mutex_);
  for (const auto& region : regions_) {
    if (const std::optional<int64_t> start = region->OffsetOf(tensor))
      return {region->Use(), *start, *start + tensor.spec().bytes()};
  }
  return {};
}

RegionPool::Range RegionPool::Take(int64_t size) {
  const std::lock_guard lock(mutex_);
  for (const auto& region : regions_) {
    std::shared_ptr<SharedRegion> use = region->Use();
    if (use == nullptr) continue;
    if (const std::optional<int64_t> start = use->Allocate(size))
      return {std::move(use), *start, *start + size};
  }
  return {};
}

// The first region holds just one call, so that a short program pays little. Three times a call's
// need lets a loop keep its last result, and doubling serves many calls at once.
int64_t RegionPool::RetireIdleAndChooseSize(int64_t need) {
  const std::lock_guard lock(mutex_);
  const int64_t calls = regions_.empty() ? 1 : 3;
  std::erase_if(regions_, [](const auto& region) { return region->CloseIfIdle(); });
  int64_t busy = 0;
  for (const auto& region : regions_) busy += std::ssize(region->bytes());
  const int64_t size = std::max({calls * need, busy, kLeastRegionBytes});
  return FitsLimits(size, busy) ? size : 0;
}

absl::Status RegionPool::Grow(int64_t need, absl::Time until) {
  next_try_ = absl::Now() + kPauseAfterRefusal;
  const int64_t size = RetireIdleAndChooseSize(need);
  if (size == 0) return absl::OkStatus();
  absl::StatusOr<v1::OfferSharedMemoryResponse> offer = v1::OfferSharedMemoryResponse();
  if (socket_path_.empty()) {
    offer = ask_(until);
  } else {
    offer->set_socket(socket_path_);
  }
  const bool is_offered = offer.ok() && !offer->socket().empty();
  const auto region = is_offered ? SharedRegion::Open(*offer, size, until) : absl::UnknownError("");
  if (region.ok()) {
    has_reached_server_ = true;
    next_try_ = absl::InfinitePast();
    const std::lock_guard lock(mutex_);
    regions_.push_back(*region);
    return absl::OkStatus();
  }
  has_reached_server_ |= absl::IsResourceExhausted(region.status());
  // A socket that has never answered is a mistake, and one that has may only be restarting.
  if (!socket_path_.empty() && !has_reached_server_) {
    next_try_ = absl::InfinitePast();
    return region.status();
  }
  const bool is_elsewhere = !has_reached_server_ && absl::Now() < until &&
                            (offer.ok() || absl::IsUnimplemented(offer.status()));
  next_try_ = absl::Now() + (is_elsewhere ? kPauseAfterNoOffer : kPauseAfterRefusal);
  return absl::OkStatus();
}

}  // namespace ocula
