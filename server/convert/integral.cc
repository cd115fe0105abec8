#include <functional>

#include "common/wire/enum.h"
#include "common/wire/geometry.h"
#include "common/wire/tensor.h"
#include "engine/ops/integral/planners.h"
#include "ocula/v1/integral.pb.h"
#include "server/convert/conversions.h"

namespace ocula::server {
namespace {

absl::StatusOr<IntegralOptions> ReadOptions(
    const std::shared_ptr<const v1::IntegralRequest>& request) {
  const v1::IntegralOptions& message = request->options();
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
  if (message.has_rectangles()) {
    OCULA_ASSIGN_OR_RETURN(options.rectangles,
                           wire::ViewTensor(message.rectangles(), "options.rectangles", request));
  }
  return options;
}

void WriteResults(const IntegralOptions& options, const std::vector<Tensor>& results,
                  v1::IntegralResponse& response) {
  auto next = results.begin();
  if (options.rectangles) {
    v1::RectangleStatistics& statistics = *response.mutable_rectangles();
    wire::WriteTensor(*next++, *statistics.mutable_sum());
    wire::WriteTensor(*next++, *statistics.mutable_mean());
    wire::WriteTensor(*next++, *statistics.mutable_variance());
    return;
  }
  if (options.sum) wire::WriteTensor(*next++, *response.mutable_sum());
  if (options.squared) wire::WriteTensor(*next++, *response.mutable_squared_sum());
  if (options.tilted) wire::WriteTensor(*next++, *response.mutable_tilted_sum());
}

}  // namespace

absl::StatusOr<Conversion> ConvertIntegral(
    const std::shared_ptr<const v1::IntegralRequest>& request) {
  OCULA_ASSIGN_OR_RETURN(const Tensor image, wire::ViewTensor(request->image(), "image", request));
  OCULA_ASSIGN_OR_RETURN(const IntegralOptions options, ReadOptions(request));
  return MakeConversion<v1::IntegralResponse>(engine::IntegralPlanner(image, options),
                                              std::bind_front(WriteResults, options));
}

}  // namespace ocula::server
