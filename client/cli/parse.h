// The command line's small notations.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/time/time.h"
#include "ocula/geometry.h"

namespace ocula::cli {

using Path = std::filesystem::path;

inline bool HasExtension(const Path& path, absl::string_view extension) {
  return absl::EqualsIgnoreCase(path.extension().string(), extension);
}

// How a T is written: `kForm` shows it in help and errors, and `Parse` gives nothing for other
// text.
template <typename T>
struct Notation;

template <typename T>
  requires std::is_arithmetic_v<T>
struct Notation<T> {
  static constexpr const char* kForm = std::is_integral_v<T> ? "INTEGER" : "NUMBER";
  static std::optional<T> Parse(absl::string_view text) {
    std::conditional_t<std::is_integral_v<T>, T, double> number{};
    if constexpr (std::is_integral_v<T>) {
      if (!absl::SimpleAtoi(text, &number)) return std::nullopt;
    } else {
      if (!absl::SimpleAtod(text, &number)) return std::nullopt;
    }
    return static_cast<T>(number);
  }
};

// Numbers with commas or an x between. Empty if any is not one.
template <typename Number>
std::vector<Number> ParseNumbers(absl::string_view text) {
  std::vector<Number> numbers;
  for (const absl::string_view part : absl::StrSplit(text, absl::ByAnyChar("xX,"))) {
    const std::optional<Number> number = Notation<Number>::Parse(part);
    if (!number) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

template <>
struct Notation<std::string> {
  static constexpr const char* kForm = "TEXT";
  static std::optional<std::string> Parse(absl::string_view text) { return std::string(text); }
};

template <>
struct Notation<Path> {
  static constexpr const char* kForm = "PATH";
  static std::optional<Path> Parse(absl::string_view text) { return std::string(text); }
};

// Seconds, or a number with a unit, such as 12h.
template <>
struct Notation<absl::Duration> {
  static constexpr const char* kForm = "SECONDS";
  static std::optional<absl::Duration> Parse(absl::string_view text) {
    absl::Duration duration;
    if (const std::optional<double> seconds = Notation<double>::Parse(text)) {
      return *seconds >= 0 ? std::optional(absl::Seconds(*seconds)) : std::nullopt;
    }
    if (!absl::ParseDuration(text, &duration) || duration < absl::ZeroDuration())
      return std::nullopt;
    return duration;
  }
};

// "5x3" or "5,3", or "5" for both.
template <typename T>
  requires std::is_same_v<T, Point> || std::is_same_v<T, Size>
struct Notation<T> {
  static constexpr const char* kForm = "X[,Y]";
  static std::optional<T> Parse(absl::string_view text) {
    const std::vector<int> numbers = ParseNumbers<int>(text);
    if (numbers.empty() || numbers.size() > 2) return std::nullopt;
    return T{numbers.front(), numbers.back()};
  }
};

template <>
struct Notation<Rect> {
  static constexpr const char* kForm = "X,Y,WIDTH,HEIGHT";
  static std::optional<Rect> Parse(absl::string_view text) {
    const std::vector<int> numbers = ParseNumbers<int>(text);
    if (numbers.size() != 4) return std::nullopt;
    return Rect{numbers[0], numbers[1], numbers[2], numbers[3]};
  }
};

}  // namespace ocula::cli
