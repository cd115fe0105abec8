#include "engine/ops/template/channels.h"

#include "engine/core/checks.h"
#include "engine/ops/grey/grey.h"
#include "engine/ops/image/kernels.h"
#include "engine/ops/image/pointwise.h"

namespace ocula::engine::templates {
namespace {

#include "kernels/template/alpha.inc"

using enum ElementType;

constexpr int kGroupSize = 128;
constexpr double kWorkPerPixel = 60;

KernelSpec Kernel(const PlanBuilder& plan, std::string name) {
  return {ProgramOf(plan.device(), {"template/alpha.inc", "template/alpha.cl"}, kGroupSize),
          std::move(name)};
}

bool HasAlpha(const DeviceTensor& picture) { return picture.spec.channels() == 4; }
bool IsColour(const DeviceTensor& picture) { return picture.spec.channels() >= 3; }

// A search without a mask is quicker, and has the same answer. Only the caller's own result rests
// on this look at its pixels.
bool IsKnownToBeOpaque(const Value& pattern) {
  if (!pattern.host || pattern.spec.type != kUint8) return false;
  for (int64_t y = 0; y < pattern.spec.rows(); ++y) {
    for (int64_t x = 0; x < pattern.spec.columns(); ++x) {
      if (pattern.host->row(y)[4 * x + 3] != std::byte{255}) return false;
    }
  }
  return true;
}

// A copy without alpha. `task` has any addresses that follow the target's.
DeviceTensor PlanColours(PlanBuilder& plan, const DeviceTensor& source, ColoursTask task = {}) {
  DeviceTensor target = plan.NewTensor(
      {source.spec.type, {source.height(), source.width(), IsColour(source) ? 3 : 1}});
  task.at.source = source.address;
  task.at.target = target.address;
  task.source = PixelsOf(source);
  task.target = PixelsOf(target);
  plan.AddLaunch(Kernel(plan, "template_colours"), task, source.height());
  plan.AddWork(kWorkPerPixel * source.width() * source.height());
  return target;
}

// `inputs` are in grey or colour as they will be compared, and `pattern` has the alpha.
Comparable PlanAlphaAsMask(PlanBuilder& plan, const Inputs& inputs, const DeviceTensor& pattern,
                           Method method) {
  const DeviceTensor survey = plan.NewTensor({kUint8, {sizeof(AlphaSurvey)}});
  plan.AddLaunch(Kernel(plan, "template_alpha_survey"),
                 AlphaSurveyTask{.at = {pattern.address, inputs.pattern.address, survey.address},
                                 .pattern = PixelsOf(pattern),
                                 .colours = PixelsOf(inputs.pattern),
                                 .allows_silhouette = method.sum == kSumOfCentredProducts ? 1 : 0},
                 1);
  const DeviceTensor mask = plan.NewTensor({kUint8, {pattern.height(), pattern.width()}});
  return {{PlanColours(plan, inputs.image, {.at = {.survey = survey.address}}),
           PlanColours(
               plan, inputs.pattern,
               {.at = {.survey = survey.address, .pattern = pattern.address, .mask = mask.address},
                .pattern = PixelsOf(pattern),
                .mask = PixelsOf(mask)}),
           mask},
          survey};
}

}  // namespace

absl::StatusOr<Comparable> PlanComparable(PlanBuilder& plan, const Value& image,
                                          const Value& pattern, const Value& mask,
                                          const TemplateOptions& options) {
  Inputs inputs{image.tensor(), pattern.tensor(), mask.if_present()};
  OCULA_RETURN_IF_ERROR(image::CheckPixels(plan, "image", image.spec));
  OCULA_RETURN_IF_ERROR(image::CheckPixels(plan, "template", pattern.spec));
  if (mask)
    OCULA_RETURN_IF_ERROR(CheckImage(plan, "mask", mask.spec, {kUint8, kFloat32}, {1, 2, 3, 4}));
  const bool is_as_given =
      options.keep_channels || image.spec.channels() == 2 || pattern.spec.channels() == 2;
  if (pattern.spec.type != image.spec.type ||
      (is_as_given && pattern.spec.channels() != image.spec.channels())) {
    return Invalid("template is ", pattern.spec.ToString(),
                   "; it must have the type and channels of image, which is ",
                   image.spec.ToString());
  }
  if (SizeOf(image.spec.type) == 2) {
    OCULA_ASSIGN_OR_RETURN(inputs.image, image::PlanConvert(plan, inputs.image, {kFloat32}));
    OCULA_ASSIGN_OR_RETURN(inputs.pattern, image::PlanConvert(plan, inputs.pattern, {kFloat32}));
  }
  if (is_as_given) return Comparable{inputs};

  const DeviceTensor with_alpha = inputs.pattern;
  const bool is_grey = !IsColour(inputs.image) || !IsColour(inputs.pattern);
  const bool is_masked_by_alpha = HasAlpha(with_alpha) && !mask && !IsKnownToBeOpaque(pattern);
  std::vector<DeviceTensor*> pictures = {&inputs.image, &inputs.pattern};
  if (inputs.mask) pictures.push_back(&*inputs.mask);
  for (DeviceTensor* picture : pictures) {
    if (is_grey && IsColour(*picture))
      *picture = grey::PlanGrey(plan, *picture, options.channel_order);
    if (HasAlpha(*picture) && !is_masked_by_alpha) *picture = PlanColours(plan, *picture);
  }
  if (!is_masked_by_alpha) return Comparable{inputs};
  return PlanAlphaAsMask(plan, inputs, with_alpha, MethodOf(options.method));
}

absl::Status CheckAlpha(const Tensor& survey) {
  AlphaSurvey found{};
  survey.CopyTo(&found, 1);
  if (found.has_bad_value == 0) return absl::OkStatus();
  return Invalid(
      "template's fourth channel holds a value that is negative or not finite, so it cannot be "
      "alpha; set options.keep_channels to compare it as it is");
}

}  // namespace ocula::engine::templates
