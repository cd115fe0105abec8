#include "server/collections/store/sqlite_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "common/status.h"
#include "server/collections/store/sqlite.h"

namespace ocula::server::sqlite {
namespace {

namespace fs = std::filesystem;

// Enough to open the database, and for a dozen writes that delete.
constexpr int64_t kReserveBytes = 1 << 20;

std::string LogOf(const fs::path& file) { return file.string() + "-wal"; }

bool IsAt(const FileDescriptor& opened, const fs::path& path) {
  struct stat own{}, named{};
  return fstat(opened.get(), &own) == 0 && stat(path.c_str(), &named) == 0 &&
         own.st_dev == named.st_dev && own.st_ino == named.st_ino;
}

}  // namespace

OpenFiles::OpenFiles(fs::path file, int64_t serial)
    : file_(std::move(file)),
      serial_(serial),
      database_(open(file_.c_str(), O_PATH | O_CLOEXEC)),
      log_(open(LogOf(file_).c_str(), O_PATH | O_CLOEXEC)) {}

bool OpenFiles::has_database() const { return IsAt(database_, file_); }
bool OpenFiles::has_log() const { return IsAt(log_, LogOf(file_)); }

absl::Status OpenFiles::Check() const {
  if (has_database() && has_log()) return absl::OkStatus();
  return Unavailable(
      kDatabaseUnreachable,
      absl::StrCat(file_.string(), " or its log was deleted or replaced while in use"));
}

absl::StatusOr<FileDescriptor> Folder::Prepare() {
  if (path_.empty())
    return absl::FailedPreconditionError("collections need --data_dir, since HOME is not set");
  std::error_code error;
  if (latest_ != nullptr && !fs::exists(file(), error) && !error) {
    return absl::DataLossError(absl::StrCat(
        file().string(),
        " was deleted while in use; put a copy back, or restart the server to begin with none"));
  }
  if (fs::create_directories(path_, error); error) {
    return absl::FailedPreconditionError(absl::StrCat("cannot make the folder ", path_.string(),
                                                      " (see --data_dir): ", error.message()));
  }
  // Of two connections that switch a new file to WAL at once, one would fail without waiting.
  FileDescriptor lock(open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  flock(lock.get(), LOCK_EX);
  if (latest_ == nullptr) return lock;
  if (latest_->has_database()) {
    // The last connection to close saves what a lost log held.
    if (is_connected()) OCULA_RETURN_IF_ERROR(latest_->Check());
    return lock;
  }
  // SQLite would write the old file's log into the new file.
  if (latest_->has_log()) {
    fs::remove(file().string() + "-shm", error);
    fs::rename(LogOf(file()), LogOf(file()) + ".old", error);
    if (error)
      return absl::FailedPreconditionError(absl::StrCat(LogOf(file()), ": ", error.message()));
  }
  Announce(absl::StrCat(file().string(), " was replaced while in use, so the new one is opened"));
  latest_ = nullptr;
  ++serial_;
  return lock;
}

std::shared_ptr<const OpenFiles> Folder::NoteConnection() {
  if (!is_connected()) latest_ = std::make_shared<const OpenFiles>(file(), serial_);
  return latest_;
}

absl::Status Folder::KeepReserve() const {
  const fs::path reserve = path_ / "reserve";
  if (std::error_code error; fs::file_size(reserve, error) == kReserveBytes)
    return absl::OkStatus();
  const FileDescriptor made(open(reserve.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0644));
  const int cause = made ? posix_fallocate(made.get(), 0, kReserveBytes) : errno;
  if (cause == 0) return absl::OkStatus();
  ReleaseReserve();
  // Any other cause would stop no write, and has nothing to do with room.
  return cause == ENOSPC || cause == EDQUOT ? DiskIsFull(file()) : absl::OkStatus();
}

void Folder::ReleaseReserve() const {
  std::error_code ignored;
  fs::remove(path_ / "reserve", ignored);
}

}  // namespace ocula::server::sqlite
