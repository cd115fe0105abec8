#include "engine/ops/template/step.h"
#include "ocula/v1/template.pb.h"
#include "server/convert/conversions.h"

namespace ocula::server {
namespace {

absl::StatusOr<engine::Step> ReadTemplateStep(const v1::MatchTemplateRequest& request,
                                              const Sources& sources) {
  OCULA_ASSIGN_OR_RETURN(engine::Operand image, sources.Operand(request.image(), "image"));
  OCULA_ASSIGN_OR_RETURN(engine::Operand pattern, sources.Operand(request.template_(), "template"));
  OCULA_ASSIGN_OR_RETURN(engine::Operand mask, sources.OperandIfSet(request.mask(), "mask"));
  OCULA_ASSIGN_OR_RETURN(const auto options, sources.Read<TemplateOptions>(request.options()));
  return engine::templates::TemplateStep(std::move(image), std::move(pattern), std::move(mask),
                                         options);
}

}  // namespace

void RegisterTemplate(Registry& registry) {
  AddOneStep<v1::MatchTemplateResponse>(registry, "match_template", "MatchTemplate",
                                        ReaderOf(ReadTemplateStep));
  registry.AddChecks(engine::templates::KnownAnswers());
}

}  // namespace ocula::server
