// The checks that planners share. Each error names the request's field, its value and what is
// allowed.
#pragma once

#include <initializer_list>

#include "common/option_ranges.h"
#include "common/status.h"
#include "engine/core/plan_builder.h"
#include "ocula/geometry.h"

namespace ocula::engine {

// NaN is outside every range.
template <typename T>
absl::Status CheckRange(absl::string_view field, T value, std::type_identity_t<T> least,
                        std::type_identity_t<T> most) {
  if (value >= least && value <= most) return absl::OkStatus();
  return Invalid(field, " is ", value, "; it must be from ", least, " to ", most);
}

absl::Status CheckType(absl::string_view field, ElementType type,
                       std::initializer_list<ElementType> allowed);

// Checks for [height, width] or [height, width, channels], not empty and within the pixel limit.
absl::Status CheckImage(const PlanBuilder& plan, absl::string_view field, const TensorSpec& image,
                        std::initializer_list<ElementType> types,
                        std::initializer_list<int64_t> channels);

// Checks that options.region is inside the image, and not empty.
absl::Status CheckRegion(absl::string_view field, const Rect& region, const TensorSpec& image);

// Positions in a frame are floats, and products of two of its sides are 32 bits.
inline constexpr int kMaxFrameSide = 65535;

// CheckImage() for a grey or colour frame, with no side above kMaxFrameSide.
absl::Status CheckVideoFrame(const PlanBuilder& plan, absl::string_view field,
                             const TensorSpec& frame, std::initializer_list<ElementType> types);

// FAILED_PRECONDITION on a device without float64. `need` is what wants it, such as "a table".
absl::Status RequireFloat64(const PlanBuilder& plan, absl::string_view need);

}  // namespace ocula::engine
