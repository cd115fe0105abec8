#include "engine/ops/farneback/pyramid.h"

#include <algorithm>

#include "engine/core/arithmetic.h"
#include "engine/ops/farneback/geometry.h"

namespace ocula::engine::farneback {
namespace {

// One blur and resize.
struct Shrink {
  DeviceTensor source;
  Size size;
  Sampling columns;
  Sampling rows;
  std::vector<float> blur;
  float gain = 1;
};

// The launch geometry of the shrinking kernels.
struct ShrinkKernels {
  static constexpr int kMaxRows = 8;

  ShrinkKernels(const DeviceTraits& device, ElementType source)
      : strips(device.kernels == DeviceKind::kCpu),
        family(strips ? "_strips" : "_tiles"),
        program{
            {"farneback/tasks.inc", "farneback/sampling.cl", "farneback/shrink" + family + ".cl"},
            strips ? 1 : 128,
            {Define("PIXEL", KernelTypeName(source)),
             Define("PIXEL4", KernelTypeName(source) + "4"), Define("MAX_ROWS", kMaxRows)}} {}

  // On a GPU, a long filter gets a work-item to itself, lest a few finish long after the rest.
  int RowsFor(int taps) const { return strips ? kMaxRows : std::clamp(32 / taps, 1, kMaxRows); }

  int64_t Groups(int64_t items_across, const ShrinkLayerTask& task) const {
    const int64_t bands = DivideUp(task.height, task.rows);
    return strips ? bands : DivideUp(items_across * bands, program.group_size);
  }

  bool strips;
  std::string family;
  ProgramSpec program;
};

// What the two passes' tasks share.
ShrinkLayerTask TaskFor(PlanBuilder& plan, const ShrinkKernels& kernels, const DeviceTensor& source,
                        const DeviceTensor& target, const std::vector<float>& blur, float gain) {
  const int taps = Narrow(RoundUp(std::ssize(blur) + 1, 4));
  plan.AddWork(4.0 * taps * target.width() * target.height());
  std::vector<float> weights(taps + 1);
  for (size_t i = 0; i < blur.size(); ++i) weights[i + 1] = gain * blur[i];
  return {.at = {source.address, target.address, plan.Constant(std::move(weights))},
          .width = target.width(),
          .height = target.height(),
          .source_pitch = source.pitch(),
          .target_pitch = target.pitch(),
          .radius = Narrow(std::ssize(blur) / 2),
          .taps = taps,
          .rows = kernels.RowsFor(taps)};
}

// Does every shrink, whose sources have one type, in two launches. The last have the longest
// filters, so they start first.
std::vector<DeviceTensor> PlanShrinks(PlanBuilder& plan, const std::vector<Shrink>& shrinks) {
  const ShrinkKernels kernels(plan.device(), shrinks.front().source.spec.type);
  std::vector<DeviceTensor> images(shrinks.size());
  plan.StartLaunch({kernels.program, "flow_shrink_rows" + kernels.family});
  for (size_t i = shrinks.size(); i-- > 0;) {
    const Shrink& shrink = shrinks[i];
    images[i] =
        plan.NewTensor({ElementType::kFloat32, {shrink.size.height, shrink.source.width()}});
    ShrinkLayerTask task =
        TaskFor(plan, kernels, shrink.source, images[i], shrink.blur, shrink.gain);
    task.sampling = shrink.rows;
    task.source_pitch /= 4;
    task.target_pitch /= 4;
    plan.AddTask(task, kernels.Groups(DivideUp(task.width, 4), task));
  }
  plan.StartLaunch({kernels.program, "flow_shrink_columns" + kernels.family});
  for (size_t i = shrinks.size(); i-- > 0;) {
    const Shrink& shrink = shrinks[i];
    DeviceTensor image =
        plan.NewTensor({ElementType::kFloat32, {shrink.size.height, shrink.size.width}});
    ShrinkLayerTask task = TaskFor(plan, kernels, images[i], image, shrink.blur, 1);
    task.sampling = shrink.columns;
    plan.AddTask(task, kernels.Groups(task.width, task));
    images[i] = std::move(image);
  }
  return images;
}

Shrink FromFrame(const DeviceTensor& frame, Size size, std::vector<float> blur,
                 const FlowOptions& options) {
  return {frame,
          size,
          ResizeSampling(frame.width(), size.width),
          ResizeSampling(frame.height(), size.height),
          std::move(blur),
          static_cast<float>(options.intensity_scale.value_or(1))};
}

Shrink Halving(const DeviceTensor& finer, Size size) {
  return {finer,
          size,
          {.step = 2, .source_size = finer.width()},
          {.step = 2, .source_size = finer.height()},
          {1 / 16.0F, 4 / 16.0F, 6 / 16.0F, 4 / 16.0F, 1 / 16.0F}};
}

// The image of every frame on the finest layer, then on the next, and so on.
std::vector<DeviceTensor> PlanLayerImages(PlanBuilder& plan,
                                          const std::vector<DeviceTensor>& frames,
                                          const FlowOptions& options) {
  std::vector<DeviceTensor> images;
  std::vector<Shrink> pending;
  const auto flush = [&] {
    for (DeviceTensor& image : PlanShrinks(plan, std::exchange(pending, {}))) {
      images.push_back(std::move(image));
    }
  };
  for (const Layer& layer : PyramidLayers({frames[0].width(), frames[0].height()}, options)) {
    for (size_t i = 0; i < frames.size(); ++i) {
      if (!options.fast_pyramids) {
        pending.push_back(FromFrame(frames[i], layer.size, LayerBlur(layer.scale), options));
      } else if (images.empty()) {
        pending.push_back(FromFrame(frames[i], layer.size, {1}, options));
      } else {
        pending.push_back(Halving(images[images.size() - frames.size() + i], layer.size));
      }
    }
    if (options.fast_pyramids) flush();
  }
  if (!pending.empty()) flush();
  return images;
}

// The expansion kernel, and the pixels that each of its groups makes.
std::pair<KernelSpec, Size> ExpansionKernel(const DeviceTraits& device, int poly_n) {
  const bool strips = device.kernels == DeviceKind::kCpu;
  const int group_size = strips ? 1 : 128;
  // A multiple of 8 keeps each tile's stores on 32-byte boundaries.
  const Size tile = strips ? Size{512, 32} : Size{(group_size - 2 * poly_n) / 8 * 8, 8};
  return {
      {{FlowFiles(device, {"farneback/fit.cl",
                           strips ? "farneback/expand_strips.cl" : "farneback/expand_tiles.cl"}),
        group_size,
        {Define("POLY_N", poly_n), Define("ROWS", tile.height), Define("TILE_WIDTH", tile.width)}},
       strips ? "flow_expand_strips" : "flow_expand_tiles"},
      tile};
}

}  // namespace

std::vector<Expansion> PlanExpansions(PlanBuilder& plan, const std::vector<DeviceTensor>& frames,
                                      const FlowOptions& options) {
  const std::vector<DeviceTensor> images = PlanLayerImages(plan, frames, options);

  const auto [kernel, tile] = ExpansionKernel(plan.device(), options.poly_n);
  plan.StartLaunch(kernel);
  const Address weights = plan.Constant(ExpansionWeights(options));
  std::vector<Expansion> expansions(frames.size());
  for (size_t i = 0; i < images.size(); ++i) {
    const DeviceTensor& image = images[i];
    const DeviceTensor& polynomials = expansions[i % frames.size()].emplace_back(
        plan.NewTensor({ElementType::kFloat32, {int64_t{5} * image.width() * image.height()}}));
    plan.AddTask(ExpandTask{.at = {image.address, polynomials.address, weights},
                            .width = image.width(),
                            .height = image.height(),
                            .image_pitch = image.pitch()},
                 DivideUp(image.width(), tile.width) * DivideUp(image.height(), tile.height));
  }
  return expansions;
}

}  // namespace ocula::engine::farneback
