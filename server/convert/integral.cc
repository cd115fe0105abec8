#include "engine/ops/integral/step.h"
#include "ocula/v1/integral.pb.h"
#include "server/convert/conversions.h"

namespace ocula::server {
namespace {

absl::StatusOr<engine::Step> ReadIntegralStep(const v1::IntegralRequest& request,
                                              const Sources& sources) {
  OCULA_ASSIGN_OR_RETURN(engine::Operand image, sources.Operand(request.image(), "image"));
  OCULA_ASSIGN_OR_RETURN(const auto options, sources.Read<IntegralOptions>(request.options()));
  std::optional<engine::Operand> rectangles;
  if (request.options().has_rectangles()) {
    OCULA_ASSIGN_OR_RETURN(rectangles,
                           sources.Operand(request.options().rectangles(), "options.rectangles"));
  }
  return engine::integral::IntegralStep(std::move(image), std::move(rectangles), options);
}

void WriteResults(const std::vector<NamedTensor>& results,
                  const wire::ZeroCopy<v1::IntegralResponse>& reply) {
  if (results.back().name.ends_with(".variance"))
    return AttachResults(results, reply, *reply->mutable_rectangles());
  AttachResults(results, reply, *reply);
}

}  // namespace

void RegisterIntegral(Registry& registry) {
  AddOneStep(registry, "integral", "Integral", ReaderOf(ReadIntegralStep), WriteResults);
  registry.AddChecks(engine::integral::KnownAnswers());
}

}  // namespace ocula::server
