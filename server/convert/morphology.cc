#include "engine/ops/morphology/morphology.h"
#include "common/wire/enum.h"
#include "common/wire/geometry.h"
#include "ocula/v1/morphology.pb.h"
#include "server/convert/conversions.h"

namespace ocula::server {
namespace {

absl::StatusOr<StructuringElement> ReadElement(const v1::StructuringElement& message,
                                               const Sources& sources) {
  StructuringElement element;
  if (message.has_anchor()) element.anchor = {message.anchor().x(), message.anchor().y()};
  if (message.has_mask()) {
    OCULA_ASSIGN_OR_RETURN(element.cells, sources.Constant(message.mask(), "options.element.mask"));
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
                                              const Sources& sources) {
  MorphologyOptions options{.border_value = message.border_value(), .isolated = message.isolated()};
  if (message.has_region()) options.region = wire::ReadRect(message.region());
  if (message.has_iterations()) options.iterations = message.iterations();
  OCULA_RETURN_IF_ERROR(
      wire::ReadRequiredEnum(message.operation(), "options.operation", options.operation));
  OCULA_RETURN_IF_ERROR(wire::ReadEnum(message.border(), "options.border", options.border));
  OCULA_ASSIGN_OR_RETURN(options.element, ReadElement(message.element(), sources));
  return options;
}

absl::StatusOr<engine::Step> ReadMorphologyStep(const v1::MorphologyRequest& request,
                                                const Sources& sources) {
  OCULA_ASSIGN_OR_RETURN(engine::Operand image, sources.Operand(request.image(), "image"));
  OCULA_ASSIGN_OR_RETURN(MorphologyOptions options, ReadOptions(request.options(), sources));
  return engine::ImageStep(std::move(image), engine::PlanMorphology, std::move(options));
}

}  // namespace

Operation ConvertMorphology() {
  return OneStep<v1::MorphologyResponse>("morphology", "Morphology", ReaderOf(ReadMorphologyStep));
}

}  // namespace ocula::server
