#include "engine/opencl/scratch_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/statvfs.h>

#include <chrono>
#include <cstdlib>

#include "common/file_descriptor.h"

namespace ocula::opencl {
namespace {

namespace fs = std::filesystem;

// A folder in use is locked, which also keeps systemd's cleaner out of it.
FileDescriptor TryLock(const fs::path& folder) {
  FileDescriptor lock(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  return flock(lock.get(), LOCK_EX | LOCK_NB) == 0 ? std::move(lock) : FileDescriptor();
}

void RemoveAbandoned(const fs::path& parent, const std::string& prefix) {
  // A newer one may be about to be locked.
  const auto old = fs::file_time_type::clock::now() - std::chrono::minutes(1);
  std::error_code error, ignored;
  for (fs::directory_iterator each(parent, error), end; !error && each != end;
       each.increment(error)) {
    if (!each->path().filename().string().starts_with(prefix)) continue;
    if (each->last_write_time(ignored) < old && TryLock(*each)) fs::remove_all(*each, ignored);
  }
}

}  // namespace

fs::path NewScratchFolder(const std::string& prefix) {
  std::error_code error;
  const fs::path parent = fs::temp_directory_path(error);
  struct statvfs mount{};
  if (error || statvfs(parent.c_str(), &mount) != 0 || (mount.f_flag & ST_NOEXEC) != 0) return {};
  RemoveAbandoned(parent, prefix);
  static std::string folder;
  folder = parent / (prefix + "XXXXXX");
  if (mkdtemp(folder.data()) == nullptr) return {};
  static const FileDescriptor lock = TryLock(folder);
  std::atexit([] {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  });
  return folder;
}

}  // namespace ocula::opencl
