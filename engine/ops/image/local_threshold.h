// A mask of where an image on the device is above the level of its surroundings.
// proto/ocula/v1/image_steps.proto defines the result.
#pragma once

#include <optional>

#include "engine/pipeline/step.h"

namespace ocula::engine {

// The values are those of the protocol's LocalMethod.
enum class LocalMethod { kMean = 1, kSauvola };

struct LocalThresholdOptions {
  LocalMethod method = LocalMethod::kMean;
  int window = 15;
  std::optional<double> offset;
  std::optional<double> k;
  std::optional<double> range;
  bool invert = false;
};

// Its result is `image`. Sauvola's method has a scale.
Step LocalThresholdStep(Operand image, const LocalThresholdOptions& options);

}  // namespace ocula::engine
