// Reading the command line's small notations.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "ocula/geometry.h"

namespace ocula::cli {

// "5x3" or "5,3", or "5" for both.
inline std::optional<Point> ParsePair(absl::string_view text) {
  const std::vector<absl::string_view> parts = absl::StrSplit(text, absl::ByAnyChar("xX,"));
  Point pair;
  const bool valid = parts.size() <= 2 && absl::SimpleAtoi(parts.front(), &pair.x) &&
                     absl::SimpleAtoi(parts.back(), &pair.y);
  return valid ? std::optional(pair) : std::nullopt;
}

inline bool HasExtension(const std::filesystem::path& path, absl::string_view extension) {
  return absl::EqualsIgnoreCase(path.extension().string(), extension);
}

}  // namespace ocula::cli
