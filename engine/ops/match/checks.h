// What a match must satisfy, whether the host or the device finishes it.
#pragma once

#include "absl/status/status.h"
#include "engine/core/traits.h"
#include "ocula/match_options.h"

namespace ocula::engine::match {

inline constexpr int64_t kBytesPerMatch = 16;

absl::Status CheckMatchOptions(const MatchOptions& options);

// `holders` names what has descriptors of the type.
absl::Status CheckNormSuits(Norm norm, ElementType type, absl::string_view holders);

// Checks that the norm can compare the two. `train` may stand for images of several types.
absl::Status CheckComparable(Norm norm, const TensorSpec& query, absl::string_view train_name,
                             const TensorSpec& train, bool has_mixed_types = false);

// Checks that the most matches that k allows would fit a reply.
absl::Status CheckNearestFit(const Limits& limits, int64_t queries, int64_t rows, int k);

// The type in which descriptors of two types are compared. It holds the values of both, unless they
// are int32 and float32.
ElementType CommonType(ElementType a, ElementType b);

}  // namespace ocula::engine::match
