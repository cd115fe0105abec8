#include "engine/ops/components/steps.h"
#include "server/convert/conversions.h"

namespace ocula::server {
namespace {

absl::StatusOr<engine::Step> ReadComponentsStep(const v1::ComponentsRequest& request,
                                                const Sources& sources) {
  OCULA_ASSIGN_OR_RETURN(engine::Operand mask, sources.Operand(request.mask(), "mask"));
  OCULA_ASSIGN_OR_RETURN(engine::Operand image, sources.OperandIfSet(request.image(), "image"));
  OCULA_ASSIGN_OR_RETURN(const auto options, sources.Read<ComponentOptions>(request.options()));
  return engine::components::ComponentsStep(std::move(mask), std::move(image), options);
}

}  // namespace

void RegisterComponents(Registry& registry) {
  AddOneStep<v1::ComponentsResponse>(registry, "components", "Components",
                                     ReaderOf(ReadComponentsStep));
  registry.AddChecks(engine::components::KnownAnswers());
}

}  // namespace ocula::server
