// Reading and writing files. Errors name the path and the system's reason.
#pragma once

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "common/file_descriptor.h"

namespace ocula {

absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path);

// New contents for a path. Readers see the old or, after Commit(), the new, and never a part. The
// old file's permissions stay, and so does a link to it. Pipes and devices are written in place.
// Not thread-safe.
class NewFile {
 public:
  explicit NewFile(std::filesystem::path path) : path_(std::move(path)) {}
  NewFile(const NewFile&) = delete;
  NewFile& operator=(const NewFile&) = delete;
  ~NewFile();

  absl::Status Open();
  int descriptor() const { return descriptor_.get(); }
  // Makes the contents outlast a power cut, which takes milliseconds.
  absl::Status Sync() const;
  absl::Status Commit();
  // For a write that has just set errno.
  absl::Status Failure() const;

 private:
  const std::filesystem::path path_;
  std::filesystem::path replaced_;  // Where `path_` leads.
  std::filesystem::path partial_;   // Empty if there is nothing to rename.
  FileDescriptor descriptor_;
};

// The whole of a NewFile.
absl::Status WriteFile(const std::filesystem::path& path, absl::string_view contents);

}  // namespace ocula
