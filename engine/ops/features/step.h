// An image's keypoints and descriptors. proto/ocula/v1/features.proto defines the results.
#pragma once

#include <optional>

#include "engine/ops/features/detector.h"
#include "engine/pipeline/step.h"
#include "ocula/match_options.h"

namespace ocula::engine::features {

// `path` goes before the names in errors.
absl::Status CheckOptions(const FeatureOptions& options, absl::string_view path);
// float32 [count, 6], with finite places.
absl::Status CheckKeypoints(absl::string_view field, const Tensor& keypoints);

inline Norm NormOf(const FeatureOptions& options) {
  return options.method == FeatureMethod::kOrb ? Norm::kHamming : Norm::kL2;
}

struct Request {
  std::string field;  // What errors call the image.
  Value image;
  Value mask;
  std::optional<Tensor> keypoints;
  std::optional<Scale> earlier;
};

// The values are the keypoints and the descriptors, which may be counted, and the image's size. The
// options and any keypoints must be valid.
absl::StatusOr<ScaledValues> PlanFeatures(PlanBuilder& plan, const Request& request,
                                          const FeatureOptions& options);

// The same of an image alone. If that is cached, so are its features.
absl::StatusOr<ScaledValues> PlanFeaturesOnce(PlanBuilder& plan, const std::string& field,
                                              const Value& image, const FeatureOptions& options);

// Its results are `keypoints`, `descriptors` and `size`. `mask` may be empty.
absl::StatusOr<Step> FeaturesStep(Operand image, Operand mask, std::optional<Tensor> keypoints,
                                  const FeatureOptions& options);

}  // namespace ocula::engine::features
