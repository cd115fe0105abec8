// Working through a folder of frames.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace ocula::cli {

// The folder's PNG, JPEG and .npy files in natural order, so that frame2 comes before frame10.
// Hidden files are left out.
absl::StatusOr<std::vector<std::filesystem::path>> ListFrames(const std::filesystem::path& folder);

// A bar on standard error, if that is a terminal. Not thread-safe.
class ProgressBar {
 public:
  explicit ProgressBar(size_t total);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { Hide(); }

  void Show(size_t done) const;
  // Clears the line for other text.
  void Hide() const;

 private:
  const size_t total_;
  const bool visible_;
};

}  // namespace ocula::cli
