#include "engine/core/checks.h"

#include "engine/core/arithmetic.h"

#include <algorithm>

#include "absl/strings/str_join.h"

namespace ocula::engine {

absl::Status CheckType(absl::string_view field, ElementType type,
                       std::initializer_list<ElementType> allowed) {
  if (std::ranges::find(allowed, type) != allowed.end()) return absl::OkStatus();
  const auto append_name = [](std::string* text, ElementType each) { text->append(NameOf(each)); };
  return Invalid(field, " is ", NameOf(type), "; it must be ", allowed.size() > 1 ? "one of " : "",
                 absl::StrJoin(allowed, ", ", append_name));
}

absl::Status CheckImage(const PlanBuilder& plan, absl::string_view field, const TensorSpec& image,
                        std::initializer_list<ElementType> types,
                        std::initializer_list<int64_t> channels) {
  OCULA_RETURN_IF_ERROR(CheckType(absl::StrCat(field, ".element_type"), image.type, types));
  if (image.shape.size() < 2 || image.shape.size() > 3 || image.bytes() == 0) {
    return Invalid(field, ".shape is [", absl::StrJoin(image.shape, ", "),
                   "]; it must be [height, width] or [height, width, channels], and not empty");
  }
  if (std::ranges::find(channels, image.channels()) == channels.end()) {
    return Invalid(field, ".shape is [", absl::StrJoin(image.shape, ", "),
                   "]; the number of channels must be ", absl::StrJoin(channels, " or "));
  }
  if (image.rows() * image.columns() > plan.limits().max_pixels) {
    return Exhausted(field, " has ", image.rows() * image.columns(), " pixels; max_pixels is ",
                     plan.limits().max_pixels);
  }
  return absl::OkStatus();
}

absl::Status CheckVideoFrame(const PlanBuilder& plan, absl::string_view field,
                             const TensorSpec& frame, std::initializer_list<ElementType> types) {
  OCULA_RETURN_IF_ERROR(CheckImage(plan, field, frame, types, {1, 3, 4}));
  if (std::max(frame.rows(), frame.columns()) <= kMaxFrameSide) return absl::OkStatus();
  return Invalid(field, " is ", frame.columns(), "x", frame.rows(), "; no side may pass ",
                 kMaxFrameSide);
}

absl::Status CheckRegion(absl::string_view field, const Rect& region, const TensorSpec& image) {
  const int width = Narrow(image.columns());
  const int height = Narrow(image.rows());
  const auto part = [field](const char* name) { return absl::StrCat(field, ".", name); };
  OCULA_RETURN_IF_ERROR(CheckRange(part("x"), region.x, 0, width - 1));
  OCULA_RETURN_IF_ERROR(CheckRange(part("y"), region.y, 0, height - 1));
  OCULA_RETURN_IF_ERROR(CheckRange(part("width"), region.width, 1, width - region.x));
  return CheckRange(part("height"), region.height, 1, height - region.y);
}

absl::Status RequireFloat64(const PlanBuilder& plan, absl::string_view need) {
  if (plan.device().has_float64) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat(need, " needs a device that supports float64, and this server has none"));
}

}  // namespace ocula::engine
