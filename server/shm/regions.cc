#include "server/shm/regions.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/vfs.h>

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
  bool was_named = false;  // Under the mutex.
};

absl::StatusOr<WritableBytes> Regions::Find(const std::string& handle, int64_t offset,
                                            int64_t length) const {
  const std::lock_guard lock(mutex_);
  const auto found = by_handle_.find(handle);
  if (found == by_handle_.end()) {
    return WithReason(
        absl::NotFoundError(options_.socket.empty()
                                ? "region is unknown, since this server has no --shm_socket"
                                : "region is unknown; a handle lasts as long as its connection"),
        kUnknownRegion);
  }
  found->second->was_named = true;
  const std::span<std::byte> bytes = found->second->bytes;
  if (offset < 0 || length < 0 || length > std::ssize(bytes) - offset) {
    return Invalid("offset is ", offset, " and length is ", length,
                   "; they must lie within the region's ", bytes.size(), " bytes");
  }
  return WritableBytes{bytes.subspan(offset, length), found->second};
}

bool Regions::WasNamed(const std::string& handle) const {
  const std::lock_guard lock(mutex_);
  const auto found = by_handle_.find(handle);
  return found != by_handle_.end() && found->second->was_named;
}

int64_t Regions::count() const {
  const std::lock_guard lock(mutex_);
  return count_;
}

int64_t Regions::bytes() const {
  const std::lock_guard lock(mutex_);
  return bytes_;
}

absl::Status Regions::CheckRoom(int64_t size) const {
  if (count() >= options_.max_regions) {
    return absl::UnavailableError(
        absl::StrCat("there are too many regions; max_shm_regions is ", options_.max_regions));
  }
  if (size <= options_.max_bytes - bytes()) return absl::OkStatus();
  return absl::UnavailableError(absl::StrCat("the region has ", size, " bytes, and others have ",
                                             bytes(), "; max_shm_bytes is ", options_.max_bytes));
}

absl::StatusOr<std::string> Regions::Add(const FileDescriptor& memory) {
  OCULA_ASSIGN_OR_RETURN(const int64_t size, SafeSizeOf(memory));
  Sweep();
  OCULA_RETURN_IF_ERROR(CheckRoom(size));
  OCULA_ASSIGN_OR_RETURN(std::string handle, NewHandle());
  void* mapped = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, memory.get(), 0);
  if (mapped == MAP_FAILED)
    return Invalid(absl::ErrnoToStatus(errno, "the memfd cannot be mapped for writing").message());
  auto region = std::make_shared<Region>(std::span(static_cast<std::byte*>(mapped), size));
  region->pin = pin_(region->bytes);
  const std::lock_guard lock(mutex_);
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
