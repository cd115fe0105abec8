// How a collection's features are made, as the store and exported files keep it: the protobuf JSON
// of ocula.v1.FeatureOptions. Thread-safe.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "ocula/feature_options.h"

namespace ocula::wire {

std::string ToJson(const FeatureOptions& options);
absl::StatusOr<FeatureOptions> FeatureOptionsFromJson(const std::string& json);

}  // namespace ocula::wire
