#include "common/wire/enum.h"
#include "common/wire/geometry.h"
#include "common/wire/tensor.h"
#include "engine/ops/planners.h"
#include "ocula/v1/morphology.pb.h"
#include "server/convert/conversions.h"

namespace ocula::server {
namespace {

absl::StatusOr<StructuringElement> ReadElement(const v1::StructuringElement& message,
                                               const std::shared_ptr<const void>& owner) {
  StructuringElement element;
  if (message.has_anchor()) element.anchor = {message.anchor().x(), message.anchor().y()};
  if (message.has_mask()) {
    OCULA_ASSIGN_OR_RETURN(element.cells,
                           wire::ViewTensor(message.mask(), "options.element.mask", owner));
  } else if (message.has_shaped()) {
    const v1::Size& size = message.shaped().size();
    ShapedElement shaped{.size = {size.width(), size.height()}};
    OCULA_RETURN_IF_ERROR(
        wire::ReadEnum(message.shaped().shape(), "options.element.shaped.shape", shaped.shape));
    element.cells = shaped;
  }
  return element;
}

absl::StatusOr<MorphologyOptions> ReadOptions(const v1::MorphologyOptions& message,
                                              const std::shared_ptr<const void>& owner) {
  MorphologyOptions options{.border_value = message.border_value(), .isolated = message.isolated()};
  if (message.has_region()) options.region = wire::ReadRect(message.region());
  if (message.has_iterations()) options.iterations = message.iterations();
  OCULA_RETURN_IF_ERROR(
      wire::ReadRequiredEnum(message.operation(), "options.operation", options.operation));
  OCULA_RETURN_IF_ERROR(wire::ReadEnum(message.border(), "options.border", options.border));
  OCULA_ASSIGN_OR_RETURN(options.element, ReadElement(message.element(), owner));
  return options;
}

}  // namespace

absl::StatusOr<Conversion> ConvertMorphology(
    const std::shared_ptr<const v1::MorphologyRequest>& request) {
  OCULA_ASSIGN_OR_RETURN(const Tensor image, wire::ViewTensor(request->image(), "image", request));
  OCULA_ASSIGN_OR_RETURN(MorphologyOptions options, ReadOptions(request->options(), request));
  return MakeConversion<v1::MorphologyResponse>(
      engine::MorphologyPlanner(image, std::move(options)),
      [](const std::vector<Tensor>& results, v1::MorphologyResponse& response) {
        wire::WriteTensor(results[0], *response.mutable_image());
      });
}

}  // namespace ocula::server
