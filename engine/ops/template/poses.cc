// The image is warped to each pose, and not the template. So every score is of the same pixels and
// weights, and those of different scales can be compared.
#include "engine/ops/template/poses.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "engine/core/checks.h"
#include "engine/ops/image/kernels.h"
#include "engine/ops/image/resize.h"
#include "engine/ops/template/peaks.h"
#include "engine/ops/template/scores.h"
#include "engine/ops/warp/warp.h"

namespace ocula::engine::templates {
namespace {

using enum ElementType;
using image::Grid;
#include "kernels/template/poses.inc"

// x + iy. Multiplying by one turns and scales.
using Place = std::complex<double>;

constexpr int kMostPoses = 4096;
constexpr double kCornerStep = 3;  // In pixels.
constexpr double kRounding = 1e-6;

// From the first of `range` to its last by `step`, if that is given. Otherwise they are the
// multiples of `usual_step` in it, and any end that is far from those.
absl::StatusOr<std::vector<double>> ValuesIn(absl::string_view name,
                                             const std::vector<double>& range,
                                             std::optional<double> step, double usual_step) {
  if (range.empty()) return std::vector{0.0};
  const double least = range.front(), most = range.back();
  if (range.size() > 2 || least > most)
    return Invalid("options.peaks.", name, "s must be the least and then the greatest; ", name,
                   "_step chooses those between");
  const double gap = step.value_or(usual_step), first = step ? least : std::ceil(least / gap) * gap;
  std::vector<double> values;
  if (first > most || first - least > gap / 4) values.push_back(least);
  for (int i = 0; first + i * gap <= most + kRounding && i <= kMostPoses; ++i)
    values.push_back(first + i * gap);
  if (!step && most - values.back() > gap / 4) values.push_back(most);
  return values;
}

struct Poses {
  std::vector<double> scales, angles;
};

absl::StatusOr<Poses> PosesFor(const DeviceTensor& pattern, const PeakOptions& options) {
  const double step = kCornerStep / (std::hypot(pattern.width(), pattern.height()) / 2);
  // The usual scales have a constant ratio.
  const bool uses_logs = !options.scale_step || options.scales.empty();
  std::vector<double> range = options.scales;
  for (double& scale : range) scale = uses_logs ? std::log(scale) : scale;
  Poses poses;
  OCULA_ASSIGN_OR_RETURN(poses.scales, ValuesIn("scale", range, options.scale_step,
                                                std::log1p(std::clamp(step, 0.03, 0.15))));
  for (double& scale : poses.scales) scale = uses_logs ? std::exp(scale) : scale;
  // A whole number of the usual steps makes a right angle.
  const double degrees = std::clamp(step * 180 / std::numbers::pi, 2.0, 10.0);
  OCULA_ASSIGN_OR_RETURN(poses.angles, ValuesIn("angle", options.angles, options.angle_step,
                                                90 / std::ceil(90 / degrees)));
  std::erase_if(poses.angles, [end = poses.angles.front() + 360 - kRounding](double angle) {
    return angle > end;
  });
  if (poses.scales.size() * poses.angles.size() <= kMostPoses) return poses;
  return Exhausted("the scales and angles make over ", kMostPoses,
                   " poses; narrow them, or set scale_step or angle_step");
}

std::array<float, 6> MatrixOf(Place factor, Place offset) {
  const std::array entries = {factor.real(), -factor.imag(), offset.real(),
                              factor.imag(), factor.real(),  offset.imag()};
  std::array<float, 6> matrix{};
  std::ranges::transform(entries, matrix.begin(),
                         [](double entry) { return static_cast<float>(entry); });
  return matrix;
}

KernelSpec PoseKernel(const PlanBuilder& plan, std::string name) {
  return {image::ProgramOf(plan.device(), {"template/poses.inc", "template/poses.cl"}),
          std::move(name)};
}

// The best score and its pose for each pixel, over the poses so far.
class BestPoses {
 public:
  BestPoses(PlanBuilder& plan, const Inputs& inputs, Method method)
      : plan_(plan),
        inputs_(inputs),
        method_(method),
        best_(plan.NewTensor({kFloat32, {inputs.image.height(), inputs.image.width()}})),
        poses_(plan.NewTensor({kFloat32, {inputs.image.height(), inputs.image.width(), 4}})) {}

  absl::Status AddScale(double scale, const std::vector<double>& angles) {
    DeviceTensor source = inputs_.image;
    // Sampling alone would alias.
    if (constexpr double kMostSampled = 1.3; scale > kMostSampled) {
      const auto shrunk = [scale](int side) {
        return std::max(Narrow(std::lround(side / scale)), 1);
      };
      OCULA_ASSIGN_OR_RETURN(
          source, image::PlanResize(plan_, source,
                                    {Size{shrunk(source.width()), shrunk(source.height())},
                                     image::Interpolation::kArea}));
    }
    for (const double angle : angles) OCULA_RETURN_IF_ERROR(AddPose(source, scale, angle));
    return absl::OkStatus();
  }

  absl::StatusOr<TemplateMatch> Finish(PeakOptions options, double least_scale) {
    const Size pattern = {inputs_.pattern.width(), inputs_.pattern.height()};
    if (!findings_)
      return Invalid("template is ", pattern.width, "x", pattern.height,
                     "; it must fit inside image at some scale and angle");
    const auto radius = [&](int side) {
      return std::max(
          Narrow(std::lround(
              least_scale *
              (options.angles.empty() ? side : std::min(pattern.width, pattern.height)) / 2)),
          1);
    };
    options.radius = options.radius.value_or(Size{radius(pattern.width), radius(pattern.height)});
    const FoundPeaks found = PlanPeaks(plan_, best_, pattern, method_, options);
    const DeviceTensor& peaks = found.best[0];
    const DeviceTensor boxes = plan_.NewTensor(peaks.spec, peaks.count),
                       positions = plan_.NewTensor(found.best[1].spec, peaks.count),
                       poses = plan_.NewTensor({kFloat32, peaks.spec.shape}, peaks.count);
    const PosesTask task{.at = {poses_.address, peaks.address, peaks.count, boxes.address,
                                positions.address, poses.address},
                         .width = best_.width(),
                         .capacity = peaks.height(),
                         .pattern_width = pattern.width,
                         .pattern_height = pattern.height};
    image::LaunchOver(plan_, PoseKernel(plan_, "template_describe_poses"), task,
                      {task.capacity, 1});
    return TemplateMatch{
        best_, {boxes, positions, found.best[2], poses}, {*findings_, found.total}};
  }

 private:
  // The warped image's place u is the image's turn * (u + origin).
  absl::Status AddPose(const DeviceTensor& source, double scale, double angle) {
    const Place turn = std::polar(scale, -angle * std::numbers::pi / 180);
    const double right = best_.width() - 1, bottom = best_.height() - 1;
    const Place middle((inputs_.pattern.width() - 1) / 2.0, (inputs_.pattern.height() - 1) / 2.0);
    const auto extent = [](Place factor, Place sides) {
      const double along = std::abs(factor.real()), across = std::abs(factor.imag());
      return Place(along * sides.real() + across * sides.imag(),
                   across * sides.real() + along * sides.imag());
    };
    // The template's outermost pixels may be up to half of one beyond the image's.
    const Place margin = extent(turn, middle) - Place(0.5, 0.5),
                whole = extent(1.0 / turn, {right, bottom});
    const Place origin = Place(right, bottom) / 2.0 / turn - whole / 2.0;
    const Size size = {Narrow(std::lround(std::ceil(whole.real() - kRounding))) + 1,
                       Narrow(std::lround(std::ceil(whole.imag() - kRounding))) + 1};
    if (2 * margin.real() > right || 2 * margin.imag() > bottom ||
        size.width < inputs_.pattern.width() || size.height < inputs_.pattern.height())
      return absl::OkStatus();

    Inputs posed = inputs_;
    std::array<float, 6> matrix = MatrixOf(turn, turn * origin);
    for (const int row : {0, 3}) {
      const float ratio =
          row == 0 ? static_cast<float>(source.width()) / static_cast<float>(best_.width())
                   : static_cast<float>(source.height()) / static_cast<float>(best_.height());
      for (int i = row; i < row + 3; ++i) matrix.at(i) *= ratio;
      matrix.at(row + 2) += (ratio - 1) / 2;
    }
    OCULA_ASSIGN_OR_RETURN(
        const Values warped,
        warp::PlanWarp(
            plan_, source,
            plan_.Upload(*Tensor::FromVector({2, 3}, std::vector(matrix.begin(), matrix.end()))),
            {.size = size, .inverse = true, .border = Border::kReplicate}));
    posed.image = warped[0].tensor();
    const ScoreMap map = PlanScores(plan_, posed, method_);
    FoldTask task{.at = {map.scores.address, best_.address, poses_.address},
                  .pixels = {best_.width(), best_.height()},
                  .best_pitch = best_.pitch(),
                  .scores_width = map.scores.width(),
                  .scores_height = map.scores.height(),
                  .scores_pitch = map.scores.pitch(),
                  .reach = static_cast<float>(std::max(extent(1.0 / turn, {0.5, 0.5}).real(), 0.5)),
                  .margin_x = static_cast<float>(margin.real()),
                  .margin_y = static_cast<float>(margin.imag()),
                  .scale = static_cast<float>(scale),
                  .angle = static_cast<float>(angle),
                  .sign = SignOf(method_),
                  .is_first = findings_ ? 0 : 1};
    std::ranges::copy(MatrixOf(1.0 / turn, -origin - middle), task.to_scores);
    std::ranges::copy(MatrixOf(turn, turn * (origin + middle)), task.to_image);
    image::LaunchOver(plan_, PoseKernel(plan_, "template_fold_pose"), task, task.pixels);
    if (!findings_) findings_ = map.findings;
    return absl::OkStatus();
  }

  PlanBuilder& plan_;
  const Inputs inputs_;
  const Method method_;
  const DeviceTensor best_;
  const DeviceTensor poses_;
  std::optional<DeviceTensor>
      findings_;  // Of the first pose. The template's faults are the same in all.
};

}  // namespace

absl::StatusOr<TemplateMatch> PlanPoses(PlanBuilder& plan, const Inputs& inputs, Method method,
                                        const PeakOptions& options) {
  OCULA_ASSIGN_OR_RETURN(const Poses poses, PosesFor(inputs.pattern, options));
  BestPoses best(plan, inputs, method);
  for (const double scale : poses.scales) {
    OCULA_RETURN_IF_ERROR(
        Prefixed(absl::StrCat("at scale ", scale, ", "), best.AddScale(scale, poses.angles)));
    OCULA_RETURN_IF_ERROR(plan.CheckTime());
  }
  return best.Finish(options, poses.scales.front());
}

}  // namespace ocula::engine::templates
