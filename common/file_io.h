// Whole-file reading and writing. Errors name the path and the system's reason.
#pragma once

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace ocula {

absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path);

// Readers see the old contents or the new, never a part. Pipes and devices are written in place.
absl::Status WriteFile(const std::filesystem::path& path, absl::string_view contents);

}  // namespace ocula
