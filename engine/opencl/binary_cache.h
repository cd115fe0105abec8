#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace ocula::opencl {

// Compiled programs on disk. Each file is named by a hash of its key and carries a checksum, so a
// stale or damaged one is a miss and never reaches the driver. Threads and processes may share a
// folder.
class BinaryCache {
 public:
  // An empty path keeps nothing.
  explicit BinaryCache(std::filesystem::path folder) : folder_(std::move(folder)) {}

  bool enabled() const { return !folder_.empty(); }

  // `key` must cover everything that the binary depends on.
  std::optional<std::string> Load(absl::string_view key) const;
  absl::Status Store(absl::string_view key, absl::string_view binary) const;

 private:
  std::filesystem::path PathOf(absl::string_view key) const;

  const std::filesystem::path folder_;
};

}  // namespace ocula::opencl
