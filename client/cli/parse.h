// Reading the command line's small notations.
#pragma once

#include <filesystem>
#include <optional>
#include <type_traits>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "ocula/geometry.h"

namespace ocula::cli {

// Integers or floats with commas or an x between. Empty if any is not one.
template <typename Number>
std::vector<Number> ParseNumbers(absl::string_view text) {
  std::vector<Number> numbers;
  for (const absl::string_view part : absl::StrSplit(text, absl::ByAnyChar("xX,"))) {
    if constexpr (std::is_integral_v<Number>) {
      if (!absl::SimpleAtoi(part, &numbers.emplace_back())) return {};
    } else {
      if (!absl::SimpleAtof(part, &numbers.emplace_back())) return {};
    }
  }
  return numbers;
}

// "5x3" or "5,3", or "5" for both.
inline std::optional<Point> ParsePair(absl::string_view text) {
  const std::vector<int> numbers = ParseNumbers<int>(text);
  if (numbers.empty() || numbers.size() > 2) return std::nullopt;
  return Point{numbers.front(), numbers.back()};
}

inline bool HasExtension(const std::filesystem::path& path, absl::string_view extension) {
  return absl::EqualsIgnoreCase(path.extension().string(), extension);
}

}  // namespace ocula::cli
