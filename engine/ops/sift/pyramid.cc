#include "engine/ops/sift/pyramid.h"

#include <algorithm>
#include <cmath>

#include "engine/core/arithmetic.h"

namespace ocula::engine::sift {
namespace {

static_assert(kUpscaleNone == static_cast<int>(Upscale::kNone));

constexpr int kGroupSize = kTileColumns + 2 * kTileRadius;
constexpr int kPitchUnit = 32;  // What a CPU's strips write at once.
constexpr double kWorkPerTap = 2;
// Photographs are taken to have this blur already.
constexpr double kOwnSigma = 0.5;

struct Gaussian {
  int radius = 0;
  Address weights;
};

Gaussian GaussianOf(PlanBuilder& plan, double sigma) {
  const int radius = Narrow(std::lrint(8 * sigma + 1) / 2);
  const auto height_at = [sigma](int offset) {
    return std::exp(-0.5 * offset * offset / (sigma * sigma));
  };
  double sum = 0;
  for (int offset = -radius; offset <= radius; ++offset) sum += height_at(offset);
  std::vector<float> weights(std::max<int>(radius, kTileRadius) + 1);
  for (int offset = 0; offset <= radius; ++offset)
    weights[offset] = static_cast<float>(height_at(offset) / sum);
  return {radius, plan.Constant(std::move(weights))};
}

// What takes the image to the first layer, and each layer to the next.
std::vector<Gaussian> GaussiansOf(PlanBuilder& plan, const FeatureOptions& options) {
  const double own = options.upscale == Upscale::kNone ? kOwnSigma : 2 * kOwnSigma;
  std::vector<Gaussian> gaussians = {
      GaussianOf(plan, std::sqrt(std::max(options.sigma * options.sigma - own * own, 0.01)))};
  const double step = std::exp2(1.0 / options.octave_layers);
  for (int layer = 0; layer < options.octave_layers + 2; ++layer)
    gaussians.push_back(
        GaussianOf(plan, options.sigma * std::pow(step, layer) * std::sqrt(step * step - 1)));
  return gaussians;
}

// Down to the last that has room for an extremum.
std::vector<Octave> OctavesOf(int width, int height, int layers) {
  std::vector<Octave> octaves;
  Octave next{.width = width, .height = height};
  do {
    next.pitch = Narrow(RoundUp(next.width, kPitchUnit));
    next.layer_size = int64_t{next.pitch} * next.height;
    octaves.push_back(next);
    next.offset += (layers + 3) * next.layer_size;
    next.first_place += int64_t{layers} * next.width * next.height;
    next.width /= 2;
    next.height /= 2;
  } while (std::min(next.width, next.height) > 2 * kBorder);
  return octaves;
}

Address LayerOf(const Pyramid& pyramid, const Octave& octave, int layer) {
  return pyramid.address + (octave.offset + layer * octave.layer_size) * int64_t{sizeof(float)};
}

// The blurs must not depend on each other.
void LaunchBlurs(PlanBuilder& plan, const std::vector<BlurTask>& blurs) {
  const bool strips = features::UsesStrips(plan);
  std::vector<BlurTask> wide;
  plan.StartLaunch(LayerKernel(plan, strips ? "sift_blur_strips" : "sift_blur_tiles"));
  for (const BlurTask& blur : blurs) {
    plan.AddWork(kWorkPerTap * (2 * blur.radius + 1) * blur.width * blur.height);
    if (strips) {
      plan.AddTask(blur, DivideUp(blur.width, kStripColumns) * DivideUp(blur.height, kStripRows));
    } else if (blur.radius <= kTileRadius && blur.radius < std::min(blur.width, blur.height)) {
      plan.AddTask(blur, DivideUp(blur.width, kTileColumns) * DivideUp(blur.height, kTileRows));
    } else {
      wide.push_back(blur);
    }
  }
  for (BlurTask& columns : wide) {
    const int64_t groups = DivideUp(int64_t{columns.width} * columns.height, kGroupSize);
    BlurTask rows = columns;
    rows.at.halved = {};
    rows.at.blurred = columns.at.source =
        plan.NewBuffer(int64_t{rows.pitch} * rows.height * int64_t{sizeof(float)});
    columns.is_vertical = 1;
    for (const BlurTask& pass : {rows, columns})
      plan.AddLaunch(LayerKernel(plan, "sift_blur_lines"), pass, groups);
  }
}

}  // namespace

KernelSpec LayerKernel(const PlanBuilder& plan, std::string name) {
  return {features::ProgramOf(
              plan, kGroupSize,
              {"sift/tasks.inc", "sift/runs.cl", "sift/enlarge.cl", "sift/extrema.cl",
               features::UsesStrips(plan) ? "sift/blur_strips.cl" : "sift/blur_tiles.cl"}),
          std::move(name)};
}

int64_t GroupsForRuns(const PlanBuilder& plan, int width, int rows) {
  return features::UsesStrips(plan) ? rows
                                    : DivideUp(DivideUp(width, kRunPixels) * rows, kGroupSize);
}

Pyramid PlanPyramid(PlanBuilder& plan, const DeviceTensor& image, const FeatureOptions& options) {
  const int layers = options.octave_layers, factor = options.upscale == Upscale::kNone ? 1 : 2;
  Pyramid pyramid{.octaves = OctavesOf(factor * image.width(), factor * image.height(), layers),
                  .first_number = 1 - factor};
  const Octave &first = pyramid.octaves.front(), &last = pyramid.octaves.back();
  pyramid.address =
      plan.NewBuffer((last.offset + (layers + 3) * last.layer_size) * int64_t{sizeof(float)});

  // The last layer's place is free until long after.
  const Address enlarged = LayerOf(pyramid, first, layers + 2);
  plan.AddLaunch(LayerKernel(plan, "sift_enlarge"),
                 EnlargeTask{.at = {image.address, enlarged},
                             .is_float = IsFloat(image.spec.type) ? 1 : 0,
                             .image_width = image.width(),
                             .image_height = image.height(),
                             .image_pitch = image.pitch(),
                             .upscale = static_cast<int>(options.upscale),
                             .width = first.width,
                             .height = first.height,
                             .pitch = first.pitch},
                 GroupsForRuns(plan, first.width, first.height));

  // An octave starts from a middle layer of the one before, so their blurs overlap in time.
  const std::vector<Gaussian> gaussians = GaussiansOf(plan, options);
  const int octaves = Narrow(std::ssize(pyramid.octaves));
  std::vector<std::vector<BlurTask>> launches(octaves * layers + 3);
  for (int index = 0; index < octaves; ++index) {
    const Octave& octave = pyramid.octaves[index];
    for (int layer = index == 0 ? 0 : 1; layer < layers + 3; ++layer) {
      BlurTask blur{.at = {layer == 0 ? enlarged : LayerOf(pyramid, octave, layer - 1),
                           LayerOf(pyramid, octave, layer), gaussians[layer].weights},
                    .width = octave.width,
                    .height = octave.height,
                    .pitch = octave.pitch,
                    .radius = gaussians[layer].radius};
      if (layer == layers && index + 1 < octaves) {
        blur.at.halved = LayerOf(pyramid, pyramid.octaves[index + 1], 0);
        blur.halved_pitch = pyramid.octaves[index + 1].pitch;
      }
      launches[index * layers + layer].push_back(blur);
    }
  }
  for (const std::vector<BlurTask>& blurs : launches) LaunchBlurs(plan, blurs);
  return pyramid;
}

}  // namespace ocula::engine::sift
