#include "server/shm/regions.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include "absl/strings/escaping.h"
#include "common/status.h"

namespace ocula::server {
namespace {

using Clock = std::chrono::steady_clock;

// A ticket is used within moments, so it is the oldest that go.
constexpr size_t kMostOffers = 4096;

// Clients fill a region from its start, so calls that stay near there would fit a smaller one.
bool NeedsMuchOf(int64_t size, int64_t end) { return 8 * end >= size - (16 << 20); }

// Touching a page that its file no longer has would kill the process.
absl::StatusOr<int64_t> SafeSizeOf(const FileDescriptor& memory) {
  const int seals = fcntl(memory.get(), F_GET_SEALS);
  if (seals < 0) return Invalid("the descriptor is not a memfd");
  if ((seals & F_SEAL_SHRINK) == 0)
    return Invalid("the memfd could shrink; seal it with F_SEAL_SHRINK");
  // A hole among huge pages may have nothing to fill it.
  struct statfs system{};
  if (fstatfs(memory.get(), &system) != 0 || system.f_type != TMPFS_MAGIC) {
    return Invalid("the memfd must have ordinary pages; leave out MFD_HUGETLB");
  }
  struct stat file{};
  if (fstat(memory.get(), &file) != 0 || file.st_size <= 0) return Invalid("the memfd is empty");
  return file.st_size;
}

}  // namespace

std::string NewSecret() {
  std::array<char, 16> secret{};
  if (getentropy(secret.data(), secret.size()) != 0)
    throw std::system_error(errno, std::generic_category(), "getentropy");
  return absl::BytesToHexString({secret.data(), secret.size()});
}

struct Regions::Region {
  explicit Region(std::span<std::byte> mapped) : bytes(mapped) {}
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region() {
    pin.reset();
    munmap(bytes.data(), bytes.size());
  }

  const std::span<std::byte> bytes;
  std::shared_ptr<const void> pin;
  int64_t serial = 0;
  pid_t process = 0;
  bool was_offered = false;
  // The rest is under the mutex.
  Owner owner;
  Clock::time_point last_needed = Clock::now();
  bool is_withdrawn = false;
};

v1::OfferSharedMemoryResponse Regions::Offer(const AdmittedCall& call) {
  v1::OfferSharedMemoryResponse offer;
  if (options_.socket.empty()) return offer;
  std::error_code ignored;
  offer.set_socket(options_.is_abstract()
                       ? options_.socket
                       : std::filesystem::absolute(options_.socket, ignored).string());
  offer.set_ticket(NewSecret());
  offer.set_handle(NewSecret());
  const std::lock_guard lock(mutex_);
  if (offers_.size() == kMostOffers) offers_.pop_front();
  offers_.push_back({offer.ticket(), offer.handle(), {call.caller(), call.grant(), call.origin()}});
  return offer;
}

absl::StatusOr<WritableBytes> Regions::Find(const AdmittedCall& call,
                                            const v1::SharedRange& range) const {
  const int64_t offset = range.offset(), length = range.length();
  const std::lock_guard lock(mutex_);
  const auto found = by_handle_.find(range.region());
  if (found == by_handle_.end() || found->second->is_withdrawn) {
    return WithReason(
        absl::NotFoundError(options_.socket.empty()
                                ? "region is unknown, since this server has --shm_socket=off"
                                : "region is unknown; a handle lasts as long as its connection"),
        kUnknownRegion);
  }
  Region& region = *found->second;
  if (region.owner.grant == nullptr) region.owner = {call.caller(), call.grant(), call.origin()};
  const std::span<std::byte> bytes = region.bytes;
  if (offset < 0 || length < 0 || length > std::ssize(bytes) - offset) {
    return Invalid("offset is ", offset, " and length is ", length,
                   "; they must lie within the region's ", bytes.size(), " bytes");
  }
  if (NeedsMuchOf(std::ssize(bytes), offset + length)) region.last_needed = Clock::now();
  return WritableBytes{bytes.subspan(offset, length), found->second};
}

std::optional<uint64_t> Regions::OriginOf(const std::string& handle) const {
  const std::lock_guard lock(mutex_);
  const auto found = by_handle_.find(handle);
  if (found == by_handle_.end() || found->second->owner.grant == nullptr) return std::nullopt;
  return found->second->owner.origin;
}

bool Regions::Has(const std::string& handle) const {
  const std::lock_guard lock(mutex_);
  const auto found = by_handle_.find(handle);
  return found != by_handle_.end() && !found->second->is_withdrawn;
}

void Regions::Revoke(const Tokens& tokens) const {
  const std::lock_guard lock(mutex_);
  const auto is_revoked = [&tokens](const Owner& owner) {
    return owner.grant != nullptr && !tokens.StillAllow(*owner.grant);
  };
  for (const auto& [handle, region] : by_handle_) region->is_withdrawn |= is_revoked(region->owner);
  std::erase_if(offers_, [&](const OpenOffer& offer) { return is_revoked(offer.owner); });
}

int64_t Regions::count() const {
  const std::lock_guard lock(mutex_);
  return count_;
}

int64_t Regions::bytes() const {
  const std::lock_guard lock(mutex_);
  return bytes_;
}

Caller Regions::CallerOf(const ucred& process) const {
  // A process in another container has no id here.
  for (const auto& [handle, region] : by_handle_) {
    if (process.pid != 0 && region->process == process.pid) return region->owner.caller;
  }
  return {uint64_t{process.uid} << 32 | static_cast<uint32_t>(process.pid)};
}

absl::StatusOr<Regions::OpenOffer> Regions::Redeem(absl::string_view ticket, const ucred& process) {
  if (ticket.empty() && !options_.is_abstract())
    return OpenOffer{.handle = NewSecret(), .owner = {CallerOf(process)}};
  // Any user of the host can list abstract names, so the name alone shows nothing.
  const auto found = std::ranges::find(offers_, ticket, &OpenOffer::ticket);
  if (found == offers_.end()) return Invalid("the ticket is unknown; call OfferSharedMemory");
  OpenOffer offer = std::move(*found);
  offers_.erase(found);
  return offer;
}

absl::Status Regions::MakeRoom(Caller asker, int64_t size, bool was_offered,
                               const std::set<uint64_t>& streamers) {
  // A client's first region is a third of its next. Without a margin, many alike would keep taking
  // each other's.
  const int64_t claim = was_offered ? 4 * std::min(size, options_.max_bytes) : size;
  std::vector<Region*> staying, leaving;
  FairShare counts, sizes;
  for (const auto& [handle, region] : by_handle_) {
    const Owner& owner = region->owner;
    if (region->is_withdrawn || (owner.caller != asker && streamers.contains(owner.origin)))
      continue;
    staying.push_back(region.get());
    counts.Add(owner.caller, 1);
    sizes.Add(owner.caller, std::ssize(region->bytes));
  }
  std::ranges::sort(staying, std::greater(), &Region::serial);
  // Those that calls still use count too, or a caller could pass the limits by giving way.
  for (int64_t count = count_, bytes = bytes_;
       count >= options_.max_regions || size > options_.max_bytes - bytes; --count) {
    const bool are_too_many = count >= options_.max_regions;
    const auto greediest =
        are_too_many ? counts.WhoGivesWay(asker, 1) : sizes.WhoGivesWay(asker, claim);
    if (!greediest) {
      return absl::UnavailableError(
          are_too_many ? absl::StrCat("there are too many regions; max_shm_regions is ",
                                      options_.max_regions)
                       : absl::StrCat("the region has ", size, " bytes, and others have ", bytes_,
                                      "; max_shm_bytes is ", options_.max_bytes));
    }
    const auto newest = std::ranges::find(staying, *greediest,
                                          [](const Region* each) { return each->owner.caller; });
    counts.Add(*greediest, -1);
    sizes.Add(*greediest, -std::ssize((*newest)->bytes));
    bytes -= std::ssize((*newest)->bytes);
    leaving.push_back(*newest);
    staying.erase(newest);
  }
  std::erase_if(by_handle_, [&](const auto& each) {
    const bool is_leaving = std::ranges::count(leaving, each.second.get()) > 0;
    if (is_leaving) removed_.push_back(each.second);
    return is_leaving;
  });
  return absl::OkStatus();
}

absl::StatusOr<std::string> Regions::Add(const FileDescriptor& memory, const ucred& process,
                                         absl::string_view ticket) {
  Sweep();
  const std::set<uint64_t> streamers = streamers_();
  std::unique_lock lock(mutex_);
  OCULA_ASSIGN_OR_RETURN(const OpenOffer offer, Redeem(ticket, process));
  lock.unlock();
  OCULA_ASSIGN_OR_RETURN(const int64_t size, SafeSizeOf(memory));
  lock.lock();
  OCULA_RETURN_IF_ERROR(MakeRoom(offer.owner.caller, size, !ticket.empty(), streamers));
  lock.unlock();
  Sweep();
  if (count() >= options_.max_regions || size > options_.max_bytes - bytes())
    return absl::UnavailableError("the regions that have given way are still in use");
  void* mapped = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, memory.get(), 0);
  if (mapped == MAP_FAILED)
    return Invalid(absl::ErrnoToStatus(errno, "the memfd cannot be mapped for writing").message());
  auto region = std::make_shared<Region>(std::span(static_cast<std::byte*>(mapped), size));
  region->pin = pin_(region->bytes);
  region->process = process.pid;
  region->was_offered = !ticket.empty();
  region->owner = offer.owner;
  lock.lock();
  region->serial = ++added_;
  by_handle_[offer.handle] = std::move(region);
  ++count_;
  bytes_ += size;
  return offer.handle;
}

void Regions::WithdrawIdle() {
  const Clock::time_point cutoff = Clock::now() - absl::ToChronoNanoseconds(options_.idle_timeout);
  const auto is_idle = [cutoff](const std::shared_ptr<Region>& region) {
    return region->was_offered && region->last_needed < cutoff && region.use_count() == 1;
  };
  std::unique_lock lock(mutex_);
  if (std::ranges::none_of(by_handle_, [&](const auto& each) { return is_idle(each.second); }))
    return;
  lock.unlock();
  const std::set<uint64_t> streamers = streamers_();
  lock.lock();
  for (const auto& [handle, region] : by_handle_)
    region->is_withdrawn |= is_idle(region) && !streamers.contains(region->owner.origin);
}

void Regions::Remove(const std::string& handle) {
  const std::lock_guard lock(mutex_);
  if (auto node = by_handle_.extract(handle)) removed_.push_back(std::move(node.mapped()));
}

bool Regions::Sweep() {
  std::erase_if(removed_, [this](const std::shared_ptr<Region>& region) {
    // Nothing can find it any more, so a count of one stays one.
    if (region.use_count() > 1) return false;
    const std::lock_guard lock(mutex_);
    --count_;
    bytes_ -= std::ssize(region->bytes);
    return true;
  });
  return !removed_.empty();
}

}  // namespace ocula::server
