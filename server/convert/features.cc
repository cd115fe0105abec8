// Features, verification, and the two together.
#include "engine/ops/features/step.h"
#include "engine/ops/orb/orb.h"
#include "engine/ops/sift/sift.h"
#include "engine/ops/verify/step.h"
#include "server/convert/conversions.h"

namespace ocula::server {
namespace {

absl::StatusOr<engine::Step> ReadFeaturesStep(const v1::FeaturesRequest& request,
                                              const Sources& sources) {
  OCULA_ASSIGN_OR_RETURN(engine::Operand image, sources.Operand(request.image(), "image"));
  OCULA_ASSIGN_OR_RETURN(engine::Operand mask, sources.OperandIfSet(request.mask(), "mask"));
  std::optional<Tensor> keypoints;
  if (request.has_keypoints()) {
    OCULA_ASSIGN_OR_RETURN(keypoints, sources.Constant(request.keypoints(), "keypoints"));
  }
  OCULA_ASSIGN_OR_RETURN(const auto options, sources.Read<FeatureOptions>(request.options()));
  return engine::features::FeaturesStep(std::move(image), std::move(mask), std::move(keypoints),
                                        options);
}

absl::StatusOr<engine::Step> ReadVerifyStep(const v1::VerifyRequest& request,
                                            const Sources& sources) {
  OCULA_ASSIGN_OR_RETURN(engine::Operand points, sources.Operand(request.points(), "points"));
  OCULA_ASSIGN_OR_RETURN(engine::Operand others,
                         sources.Operand(request.other_points(), "other_points"));
  OCULA_ASSIGN_OR_RETURN(const auto options, sources.Read<VerifyOptions>(request.options()));
  return engine::verify::VerifyStep(std::move(points), std::move(others), options);
}

absl::StatusOr<engine::Step> ReadRegisterStep(const v1::RegisterRequest& request,
                                              const Sources& sources) {
  OCULA_ASSIGN_OR_RETURN(engine::Operand image, sources.Operand(request.image(), "image"));
  OCULA_ASSIGN_OR_RETURN(engine::Operand other,
                         sources.Operand(request.other_image(), "other_image"));
  OCULA_ASSIGN_OR_RETURN(const auto options, sources.Read<RegisterOptions>(request.options()));
  return engine::verify::RegisterStep(std::move(image), std::move(other), options);
}

}  // namespace

void RegisterFeatures(Registry& registry) {
  AddOneStep<v1::FeaturesResponse>(registry, "features", "Features", ReaderOf(ReadFeaturesStep));
  AddOneStep<v1::VerifyResponse>(registry, "verify", "Verify", ReaderOf(ReadVerifyStep));
  AddOneStep<v1::RegisterResponse>(registry, "register", "Register", ReaderOf(ReadRegisterStep));
  registry.AddChecks(engine::sift::KnownAnswers());
  registry.AddChecks(engine::orb::KnownAnswers());
  registry.AddChecks(engine::verify::KnownAnswers());
}

}  // namespace ocula::server
