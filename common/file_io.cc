#include "common/file_io.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>

#include "common/status.h"

namespace ocula {
namespace {

namespace fs = std::filesystem;

absl::Status CannotRead(const fs::path& path, int error) {
  return absl::ErrnoToStatus(error, absl::StrCat("cannot read ", path.string()));
}

// Such as /dev/stdout, whose owner expects the very file that it opened.
bool NamesADescriptor(const fs::path& path) {
  std::error_code ignored;
  return fs::is_symlink(path, ignored) &&
         (path.native().starts_with("/dev/") || path.native().starts_with("/proc/"));
}

}  // namespace

absl::StatusOr<std::string> ReadFile(const fs::path& path) {
  std::FILE* file = std::fopen(path.c_str(), "rb");
  if (file == nullptr) return CannotRead(path, errno);
  std::string contents;
  std::array<char, 1 << 16> chunk{};
  while (const size_t count = std::fread(chunk.data(), 1, chunk.size(), file)) {
    contents.append(chunk.data(), count);
  }
  const int error = std::ferror(file) != 0 ? errno : 0;
  std::fclose(file);
  if (error != 0) return CannotRead(path, error);
  return contents;
}

NewFile::~NewFile() {
  if (!partial_.empty()) unlink(partial_.c_str());
}

absl::Status NewFile::Open() {
  static std::atomic<int> counter = 0;
  std::error_code ignored;
  const fs::file_status existing = fs::status(path_, ignored);
  if (!fs::exists(existing) || (fs::is_regular_file(existing) && !NamesADescriptor(path_))) {
    replaced_ = fs::exists(existing) ? fs::canonical(path_, ignored) : path_;
    partial_ = replaced_.parent_path() / absl::StrCat(".ocula-", getpid(), "-", counter++);
  }
  const auto mode = fs::exists(existing) ? static_cast<mode_t>(existing.permissions()) : 0666;
  descriptor_ = FileDescriptor(open((partial_.empty() ? path_ : partial_).c_str(),
                                    O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode));
  if (!descriptor_) return Failure();
  // The umask may have taken some away.
  if (fs::exists(existing) && !partial_.empty())
    fs::permissions(partial_, existing.permissions(), ignored);
  return absl::OkStatus();
}

absl::Status NewFile::Sync() const {
  return partial_.empty() || fsync(descriptor()) == 0 ? absl::OkStatus() : Failure();
}

absl::Status NewFile::Commit() {
  // A network's file system may report a failed write only now.
  if (close(dup(descriptor())) != 0) return Failure();
  if (!partial_.empty() && std::rename(partial_.c_str(), replaced_.c_str()) != 0) return Failure();
  partial_.clear();
  return absl::OkStatus();
}

absl::Status NewFile::Failure() const {
  const int error = errno;
  return absl::ErrnoToStatus(error, absl::StrCat("cannot write ", path_.string()));
}

absl::Status WriteFile(const fs::path& path, absl::string_view contents) {
  NewFile file(path);
  OCULA_RETURN_IF_ERROR(file.Open());
  while (!contents.empty()) {
    const ssize_t count = write(file.descriptor(), contents.data(), contents.size());
    if (count < 0 && errno != EINTR) return file.Failure();
    if (count > 0) contents.remove_prefix(count);
  }
  return file.Commit();
}

}  // namespace ocula
