#include "common/wire/enum.h"
#include "common/wire/geometry.h"
#include "engine/ops/integral/step.h"
#include "ocula/v1/integral.pb.h"
#include "server/convert/conversions.h"

namespace ocula::server {
namespace {

absl::StatusOr<IntegralOptions> ReadOptions(const v1::IntegralOptions& message) {
  IntegralOptions options{.squared = message.squared(),
                          .tilted = message.tilted(),
                          .allow_wraparound = message.allow_wraparound()};
  if (message.has_sum()) options.sum = message.sum();
  OCULA_RETURN_IF_ERROR(wire::ReadEnum(message.sum_type(), "options.sum_type", options.sum_type));
  OCULA_RETURN_IF_ERROR(
      wire::ReadEnum(message.squared_type(), "options.squared_type", options.squared_type));
  OCULA_RETURN_IF_ERROR(wire::ReadEnum(message.statistics_type(), "options.statistics_type",
                                       options.statistics_type));
  if (message.has_region()) options.region = wire::ReadRect(message.region());
  return options;
}

absl::StatusOr<engine::Step> ReadIntegralStep(const v1::IntegralRequest& request,
                                              const Sources& sources) {
  OCULA_ASSIGN_OR_RETURN(engine::Operand image, sources.Operand(request.image(), "image"));
  OCULA_ASSIGN_OR_RETURN(const IntegralOptions options, ReadOptions(request.options()));
  std::optional<engine::Operand> rectangles;
  if (request.options().has_rectangles()) {
    OCULA_ASSIGN_OR_RETURN(rectangles,
                           sources.Operand(request.options().rectangles(), "options.rectangles"));
  }
  return engine::IntegralStep(std::move(image), std::move(rectangles), options);
}

void WriteResults(const std::vector<NamedTensor>& results,
                  const wire::ZeroCopy<v1::IntegralResponse>& reply) {
  if (results.back().name.ends_with(".variance"))
    return AttachResults(results, reply, *reply->mutable_rectangles());
  AttachResults(results, reply, *reply);
}

}  // namespace

Operation ConvertIntegral() {
  return OneStep("integral", "Integral", ReaderOf(ReadIntegralStep), WriteResults);
}

}  // namespace ocula::server
