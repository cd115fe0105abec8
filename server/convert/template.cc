#include "common/wire/enum.h"
#include "engine/ops/template/step.h"
#include "ocula/v1/template.pb.h"
#include "server/convert/conversions.h"

namespace ocula::server {
namespace {

PeakOptions ReadPeakOptions(const v1::PeakOptions& message) {
  PeakOptions options;
  if (message.has_max_count()) options.max_count = message.max_count();
  if (message.has_threshold()) options.threshold = message.threshold();
  if (message.has_radius()) options.radius = {message.radius().width(), message.radius().height()};
  return options;
}

absl::StatusOr<engine::Step> ReadTemplateStep(const v1::MatchTemplateRequest& request,
                                              const Sources& sources) {
  OCULA_ASSIGN_OR_RETURN(engine::Operand image, sources.Operand(request.image(), "image"));
  OCULA_ASSIGN_OR_RETURN(engine::Operand pattern, sources.Operand(request.template_(), "template"));
  OCULA_ASSIGN_OR_RETURN(engine::Operand mask, sources.OperandIfSet(request.mask(), "mask"));
  const v1::TemplateOptions& message = request.options();
  TemplateOptions options{.keep_channels = message.keep_channels()};
  OCULA_RETURN_IF_ERROR(
      wire::ReadEnum(message.channel_order(), "options.channel_order", options.channel_order));
  OCULA_RETURN_IF_ERROR(wire::ReadEnum(message.method(), "options.method", options.method));
  if (message.has_peaks()) options.peaks = ReadPeakOptions(message.peaks());
  return engine::TemplateStep(std::move(image), std::move(pattern), std::move(mask), options);
}

}  // namespace

Operation ConvertTemplate() {
  return OneStep<v1::MatchTemplateResponse>("match_template", "MatchTemplate",
                                            ReaderOf(ReadTemplateStep));
}

}  // namespace ocula::server
