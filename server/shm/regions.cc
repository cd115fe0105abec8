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

#include "absl/strings/escaping.h"
#include "common/status.h"

namespace ocula::server {
namespace {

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

absl::StatusOr<std::string> NewHandle() {
  std::array<char, 16> secret{};
  if (getentropy(secret.data(), secret.size()) != 0)
    return absl::ErrnoToStatus(errno, "getentropy");
  return absl::BytesToHexString({secret.data(), secret.size()});
}

}  // namespace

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
  // The rest is under the mutex.
  Caller owner;
  std::shared_ptr<const Grant> grant;  // Null until it is named.
  uint64_t origin = 0;
  bool is_withdrawn = false;
};

absl::StatusOr<WritableBytes> Regions::Find(const AdmittedCall& call,
                                            const v1::SharedRange& range) const {
  const int64_t offset = range.offset(), length = range.length();
  const std::lock_guard lock(mutex_);
  const auto found = by_handle_.find(range.region());
  if (found == by_handle_.end() || found->second->is_withdrawn) {
    return WithReason(
        absl::NotFoundError(options_.socket.empty()
                                ? "region is unknown, since this server has no --shm_socket"
                                : "region is unknown; a handle lasts as long as its connection"),
        kUnknownRegion);
  }
  if (Region& region = *found->second; region.grant == nullptr) {
    region.grant = call.grant();
    region.owner = call.caller();
    region.origin = call.origin();
  }
  const std::span<std::byte> bytes = found->second->bytes;
  if (offset < 0 || length < 0 || length > std::ssize(bytes) - offset) {
    return Invalid("offset is ", offset, " and length is ", length,
                   "; they must lie within the region's ", bytes.size(), " bytes");
  }
  return WritableBytes{bytes.subspan(offset, length), found->second};
}

std::optional<uint64_t> Regions::OriginOf(const std::string& handle) const {
  const std::lock_guard lock(mutex_);
  const auto found = by_handle_.find(handle);
  if (found == by_handle_.end() || found->second->grant == nullptr) return std::nullopt;
  return found->second->origin;
}

bool Regions::Has(const std::string& handle) const {
  const std::lock_guard lock(mutex_);
  const auto found = by_handle_.find(handle);
  return found != by_handle_.end() && !found->second->is_withdrawn;
}

void Regions::Revoke(const Tokens& tokens) const {
  const std::lock_guard lock(mutex_);
  for (const auto& [handle, region] : by_handle_)
    region->is_withdrawn |= region->grant != nullptr && !tokens.StillAllow(*region->grant);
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
    if (process.pid != 0 && region->process == process.pid) return region->owner;
  }
  return {uint64_t{process.uid} << 32 | static_cast<uint32_t>(process.pid)};
}

absl::Status Regions::MakeRoom(Caller asker, int64_t size) {
  std::vector<Region*> staying, leaving;
  FairShare counts, sizes;
  for (const auto& [handle, region] : by_handle_) {
    if (region->is_withdrawn) continue;
    staying.push_back(region.get());
    counts.Add(region->owner, 1);
    sizes.Add(region->owner, std::ssize(region->bytes));
  }
  std::ranges::sort(staying, std::greater(), &Region::serial);
  // Those that calls still use count too, or a caller could pass the limits by giving way.
  for (int64_t count = count_, bytes = bytes_;
       count >= options_.max_regions || size > options_.max_bytes - bytes; --count) {
    const bool are_too_many = count >= options_.max_regions;
    const auto greediest =
        are_too_many ? counts.WhoGivesWay(asker, 1) : sizes.WhoGivesWay(asker, size);
    if (!greediest) {
      return absl::UnavailableError(
          are_too_many ? absl::StrCat("there are too many regions; max_shm_regions is ",
                                      options_.max_regions)
                       : absl::StrCat("the region has ", size, " bytes, and others have ", bytes_,
                                      "; max_shm_bytes is ", options_.max_bytes));
    }
    const auto newest = std::ranges::find(staying, *greediest, &Region::owner);
    counts.Add(*greediest, -1);
    sizes.Add(*greediest, -std::ssize((*newest)->bytes));
    bytes -= std::ssize((*newest)->bytes);
    leaving.push_back(*newest);
    staying.erase(newest);
  }
  for (Region* region : leaving) region->is_withdrawn = true;
  return absl::OkStatus();
}

absl::StatusOr<std::string> Regions::Add(const FileDescriptor& memory, const ucred& process) {
  OCULA_ASSIGN_OR_RETURN(const int64_t size, SafeSizeOf(memory));
  Sweep();
  std::unique_lock lock(mutex_);
  const Caller owner = CallerOf(process);
  OCULA_RETURN_IF_ERROR(MakeRoom(owner, size));
  lock.unlock();
  OCULA_ASSIGN_OR_RETURN(std::string handle, NewHandle());
  void* mapped = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, memory.get(), 0);
  if (mapped == MAP_FAILED)
    return Invalid(absl::ErrnoToStatus(errno, "the memfd cannot be mapped for writing").message());
  auto region = std::make_shared<Region>(std::span(static_cast<std::byte*>(mapped), size));
  region->pin = pin_(region->bytes);
  region->process = process.pid;
  region->owner = owner;
  lock.lock();
  region->serial = ++added_;
  by_handle_[handle] = std::move(region);
  ++count_;
  bytes_ += size;
  return handle;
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
