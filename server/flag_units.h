// The types of flags whose values may have units. Abseil finds their functions by name.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"

namespace ocula::server {

struct ByteCount {
  static constexpr auto kUnits = std::to_array<std::pair<absl::string_view, int64_t>>({
      {"", 1},
      {"KiB", int64_t{1} << 10},
      {"MiB", int64_t{1} << 20},
      {"GiB", int64_t{1} << 30},
      {"TiB", int64_t{1} << 40},
      {"KB", 1'000},
      {"MB", 1'000'000},
      {"GB", 1'000'000'000},
      {"TB", 1'000'000'000'000},
  });

  explicit operator int64_t() const { return bytes; }

  int64_t bytes = 0;
};

// Kubernetes' "Gi" is taken too. A lone "G" is not, as tools disagree on what it means.
inline bool AbslParseFlag(absl::string_view text, ByteCount* count, std::string* error) {
  text = absl::StripAsciiWhitespace(text);
  const size_t digits = text.find_last_of("0123456789") + 1;
  std::string unit(absl::StripAsciiWhitespace(text.substr(digits)));
  if (unit.ends_with('i')) unit += 'B';
  int64_t number = 0;
  for (const auto& [name, bytes] : ByteCount::kUnits) {
    if (absl::EqualsIgnoreCase(unit, name) && absl::SimpleAtoi(text.substr(0, digits), &number) &&
        number >= 0 && number <= std::numeric_limits<int64_t>::max() / bytes) {
      count->bytes = number * bytes;
      return true;
    }
  }
  *error = "it must be a whole number of bytes, or of a unit, such as 512MiB, 4GiB or 2GB";
  return false;
}

// In whichever unit is the shortest to write.
inline std::string AbslUnparseFlag(ByteCount count) {
  std::string shortest = absl::StrCat(count.bytes);
  for (const auto& [name, bytes] : ByteCount::kUnits) {
    std::string text = absl::StrCat(count.bytes / bytes, name);
    if (count.bytes % bytes == 0 && text.size() < shortest.size()) shortest = std::move(text);
  }
  return shortest;
}

// As for the command, a plain number counts seconds.
struct TimeSpan {
  explicit operator absl::Duration() const { return duration; }

  absl::Duration duration;
};

inline bool AbslParseFlag(absl::string_view text, TimeSpan* span, std::string* error) {
  text = absl::StripAsciiWhitespace(text);
  const bool is_plain = !text.empty() && absl::ascii_isdigit(text.back());
  if (absl::ParseDuration(absl::StrCat(text, is_plain ? "s" : ""), &span->duration)) return true;
  *error = "it must be a number of seconds, or of a unit, such as 250ms, 5m or 1h";
  return false;
}

inline std::string AbslUnparseFlag(TimeSpan span) { return absl::FormatDuration(span.duration); }

}  // namespace ocula::server
