#include "common/option_ranges.h"

#include <cmath>

namespace ocula {

// generated: range_checks definitions

absl::Status CheckRanges(const FlowRegions& options, absl::string_view path) {
  OCULA_RETURN_IF_ERROR(CheckField(path, "speed_threshold", options.speed_threshold,
                                   "finite and at least 0",
                                   [](auto value) { return value >= 0 && std::isfinite(value); }));
  return absl::OkStatus();
}

absl::Status CheckRanges(const FlowResultOptions& options, absl::string_view path) {
  if (const auto* chosen = std::get_if<FlowGrid>(&options.layout))
    OCULA_RETURN_IF_ERROR(CheckField(path, "grid", chosen->size, "from 1 to 256",
                                     [](auto value) { return value >= 1 && value <= 256; }));
  if (const auto* chosen = std::get_if<FlowRegions>(&options.layout))
    OCULA_RETURN_IF_ERROR(CheckRanges(*chosen, absl::StrCat(path, "regions.")));
  OCULA_RETURN_IF_ERROR(CheckField(
      path, "vector_type", options.vector_type, "one of float32, float16, int16", [](auto value) {
        return IsOneOf(value, {ElementType::kFloat32, ElementType::kFloat16, ElementType::kInt16});
      }));
  return absl::OkStatus();
}

absl::Status CheckRanges(const BlockFlowOptions& options, absl::string_view path) {
  OCULA_RETURN_IF_ERROR(CheckField(path, "block", options.block, "from 1 to 128",
                                   [](auto value) { return value >= 1 && value <= 128; }));
  OCULA_RETURN_IF_ERROR(CheckField(path, "shift", options.shift, "from 1 to 65535",
                                   [](auto value) { return value >= 1 && value <= 65535; }));
  OCULA_RETURN_IF_ERROR(CheckField(path, "max_range", options.max_range, "from 0 to 256",
                                   [](auto value) { return value >= 0 && value <= 256; }));
  if (options.accept_level)
    OCULA_RETURN_IF_ERROR(CheckField(path, "accept_level", *options.accept_level, "from 0 to 255",
                                     [](auto value) { return value >= 0 && value <= 255; }));
  if (options.escape_level)
    OCULA_RETURN_IF_ERROR(CheckField(path, "escape_level", *options.escape_level, "from 0 to 255",
                                     [](auto value) { return value >= 0 && value <= 255; }));
  return absl::OkStatus();
}

absl::Status CheckRanges(const DetectOptions& options, absl::string_view path) {
  OCULA_RETURN_IF_ERROR(CheckField(path, "scale_factor", options.scale_factor, "from 1.001 to 1000",
                                   [](auto value) { return value >= 1.001 && value <= 1000; }));
  OCULA_RETURN_IF_ERROR(CheckField(path, "min_neighbors", options.min_neighbors, "at least 0",
                                   [](auto value) { return value >= 0; }));
  OCULA_RETURN_IF_ERROR(CheckField(path, "min_size", options.min_size, "at least 0",
                                   [](auto value) { return value >= 0; }));
  return absl::OkStatus();
}

absl::Status CheckRanges(const FlowOptions& options, absl::string_view path) {
  OCULA_RETURN_IF_ERROR(CheckField(path, "pyr_scale", options.pyr_scale, "above 0 and below 1",
                                   [](auto value) { return value > 0 && value < 1; }));
  OCULA_RETURN_IF_ERROR(CheckField(path, "levels", options.levels, "at least 0",
                                   [](auto value) { return value >= 0; }));
  OCULA_RETURN_IF_ERROR(CheckField(path, "win_size", options.win_size, "from 1 to 201",
                                   [](auto value) { return value >= 1 && value <= 201; }));
  OCULA_RETURN_IF_ERROR(CheckField(path, "iterations", options.iterations, "from 0 to 100",
                                   [](auto value) { return value >= 0 && value <= 100; }));
  OCULA_RETURN_IF_ERROR(CheckField(path, "poly_n", options.poly_n, "from 1 to 9",
                                   [](auto value) { return value >= 1 && value <= 9; }));
  OCULA_RETURN_IF_ERROR(
      CheckField(path, "poly_sigma", options.poly_sigma, "from 0.1 to 100, or 0",
                 [](auto value) { return (value >= 0.1 && value <= 100) || value == 0; }));
  if (options.intensity_scale)
    OCULA_RETURN_IF_ERROR(CheckField(path, "intensity_scale", *options.intensity_scale,
                                     "from 1e-9 to 1e9",
                                     [](auto value) { return value >= 1e-9 && value <= 1e9; }));
  return absl::OkStatus();
}

absl::Status CheckRanges(const IntegralOptions& options, absl::string_view path) {
  if (options.sum_type)
    OCULA_RETURN_IF_ERROR(CheckField(path, "sum_type", *options.sum_type,
                                     "one of int32, int64, float32, float64", [](auto value) {
                                       return IsOneOf(
                                           value, {ElementType::kInt32, ElementType::kInt64,
                                                   ElementType::kFloat32, ElementType::kFloat64});
                                     }));
  if (options.squared_type)
    OCULA_RETURN_IF_ERROR(CheckField(path, "squared_type", *options.squared_type,
                                     "one of int32, int64, float32, float64", [](auto value) {
                                       return IsOneOf(
                                           value, {ElementType::kInt32, ElementType::kInt64,
                                                   ElementType::kFloat32, ElementType::kFloat64});
                                     }));
  if (options.statistics_type)
    OCULA_RETURN_IF_ERROR(CheckField(
        path, "statistics_type", *options.statistics_type, "one of float32, float64",
        [](auto value) { return IsOneOf(value, {ElementType::kFloat32, ElementType::kFloat64}); }));
  return absl::OkStatus();
}

absl::Status CheckRanges(const MatchOptions& options, absl::string_view path) {
  if (options.k)
    OCULA_RETURN_IF_ERROR(CheckField(path, "k", *options.k, "from 1 to 1024",
                                     [](auto value) { return value >= 1 && value <= 1024; }));
  if (options.radius)
    OCULA_RETURN_IF_ERROR(CheckField(path, "radius", *options.radius, "at least 0",
                                     [](auto value) { return value >= 0; }));
  if (options.ratio)
    OCULA_RETURN_IF_ERROR(CheckField(path, "ratio", *options.ratio, "above 0 and at most 1",
                                     [](auto value) { return value > 0 && value <= 1; }));
  return absl::OkStatus();
}

absl::Status CheckRanges(const ShapedElement& options, absl::string_view path) {
  OCULA_RETURN_IF_ERROR(CheckField(path, "size", options.size, "from 1 to 2047",
                                   [](auto value) { return value >= 1 && value <= 2047; }));
  return absl::OkStatus();
}

absl::Status CheckRanges(const StructuringElement& options, absl::string_view path) {
  if (const auto* chosen = std::get_if<ShapedElement>(&options.cells))
    OCULA_RETURN_IF_ERROR(CheckRanges(*chosen, absl::StrCat(path, "shaped.")));
  return absl::OkStatus();
}

absl::Status CheckRanges(const MorphologyOptions& options, absl::string_view path) {
  OCULA_RETURN_IF_ERROR(CheckRanges(options.element, absl::StrCat(path, "element.")));
  OCULA_RETURN_IF_ERROR(CheckField(path, "iterations", options.iterations, "from 0 to 1000",
                                   [](auto value) { return value >= 0 && value <= 1000; }));
  OCULA_RETURN_IF_ERROR(CheckField(path, "border_value", options.border_value, "a number",
                                   [](auto value) { return !std::isnan(value); }));
  return absl::OkStatus();
}

absl::Status CheckRanges(const PeakOptions& options, absl::string_view path) {
  if (options.max_count)
    OCULA_RETURN_IF_ERROR(CheckField(path, "max_count", *options.max_count, "from 1 to 100000",
                                     [](auto value) { return value >= 1 && value <= 100000; }));
  if (options.threshold)
    OCULA_RETURN_IF_ERROR(CheckField(path, "threshold", *options.threshold, "a number",
                                     [](auto value) { return !std::isnan(value); }));
  if (options.radius)
    OCULA_RETURN_IF_ERROR(CheckField(path, "radius", *options.radius, "from 0 to 65535",
                                     [](auto value) { return value >= 0 && value <= 65535; }));
  return absl::OkStatus();
}

absl::Status CheckRanges(const TemplateOptions& options, absl::string_view path) {
  if (options.peaks)
    OCULA_RETURN_IF_ERROR(CheckRanges(*options.peaks, absl::StrCat(path, "peaks.")));
  return absl::OkStatus();
}
// end generated

}  // namespace ocula
