#include "common/wire/enum.h"
#include "common/wire/tensor.h"
#include "engine/ops/planners.h"
#include "ocula/v1/integral.pb.h"
#include "server/convert/conversions.h"

namespace ocula::server {

absl::StatusOr<Conversion> ConvertIntegral(
    const std::shared_ptr<const v1::IntegralRequest>& request) {
  OCULA_ASSIGN_OR_RETURN(const Tensor image, wire::ViewTensor(request->image(), "image", request));
  const v1::IntegralOptions& message = request->options();
  IntegralOptions options{.squared = message.squared(),
                          .allow_wraparound = message.allow_wraparound()};
  if (message.has_sum()) options.sum = message.sum();
  OCULA_RETURN_IF_ERROR(wire::ReadEnum(message.sum_type(), "options.sum_type", options.sum_type));
  OCULA_RETURN_IF_ERROR(
      wire::ReadEnum(message.squared_type(), "options.squared_type", options.squared_type));
  return MakeConversion<v1::IntegralResponse>(
      engine::IntegralPlanner(image, options),
      [options](const std::vector<Tensor>& results, v1::IntegralResponse& response) {
        if (options.sum) wire::WriteTensor(results.front(), *response.mutable_sum());
        if (options.squared) wire::WriteTensor(results.back(), *response.mutable_squared_sum());
      });
}

}  // namespace ocula::server
