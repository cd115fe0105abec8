#include "common/file_io.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>

#include "common/status.h"

namespace ocula {
namespace {

namespace fs = std::filesystem;

absl::Status Failure(absl::string_view verb, const fs::path& path, int error) {
  return absl::ErrnoToStatus(error, absl::StrCat("cannot ", verb, " ", path.string()));
}

// Returns errno, or 0.
int WriteInPlace(const fs::path& path, absl::string_view contents) {
  std::FILE* file = std::fopen(path.c_str(), "wb");
  if (file == nullptr) return errno;
  const bool whole = std::fwrite(contents.data(), 1, contents.size(), file) == contents.size();
  const int error = whole ? 0 : errno;
  return std::fclose(file) == 0 ? error : errno;
}

int Replace(const fs::path& path, absl::string_view contents) {
  static std::atomic<int> counter = 0;
  const fs::path partial = path.parent_path() / absl::StrCat(".ocula-", getpid(), "-", counter++);
  int error = WriteInPlace(partial, contents);
  if (error == 0 && std::rename(partial.c_str(), path.c_str()) != 0) error = errno;
  if (error != 0) unlink(partial.c_str());
  return error;
}

}  // namespace

absl::StatusOr<std::string> ReadFile(const fs::path& path) {
  std::FILE* file = std::fopen(path.c_str(), "rb");
  if (file == nullptr) return Failure("read", path, errno);
  std::string contents;
  std::array<char, 1 << 16> chunk{};
  while (const size_t count = std::fread(chunk.data(), 1, chunk.size(), file)) {
    contents.append(chunk.data(), count);
  }
  const int error = std::ferror(file) != 0 ? errno : 0;
  std::fclose(file);
  if (error != 0) return Failure("read", path, error);
  return contents;
}

absl::Status WriteFile(const fs::path& path, absl::string_view contents) {
  std::error_code ignored;
  const fs::file_status existing = fs::symlink_status(path, ignored);
  const bool replaceable = !fs::exists(existing) || fs::is_regular_file(existing);
  const int error = replaceable ? Replace(path, contents) : WriteInPlace(path, contents);
  return error == 0 ? absl::OkStatus() : Failure("write", path, error);
}

}  // namespace ocula
