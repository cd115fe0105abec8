#include "engine/ops/morphology/morphology.h"
#include "ocula/v1/morphology.pb.h"
#include "server/convert/conversions.h"

namespace ocula::server {
namespace {

absl::StatusOr<engine::Step> ReadMorphologyStep(const v1::MorphologyRequest& request,
                                                const Sources& sources) {
  OCULA_ASSIGN_OR_RETURN(engine::Operand image, sources.Operand(request.image(), "image"));
  OCULA_ASSIGN_OR_RETURN(auto options, sources.Read<MorphologyOptions>(request.options()));
  return engine::ImageStep(std::move(image), engine::morphology::PlanMorphology,
                           std::move(options));
}

}  // namespace

void RegisterMorphology(Registry& registry) {
  AddOneStep<v1::MorphologyResponse>(registry, "morphology", "Morphology",
                                     ReaderOf(ReadMorphologyStep));
  registry.AddChecks(engine::morphology::KnownAnswers());
}

}  // namespace ocula::server
