#include "engine/ops/flow/pyramid.h"

#include "engine/core/arithmetic.h"
#include "engine/ops/flow/geometry.h"

namespace ocula::engine {
namespace {

constexpr int kGroupSize = 128;
constexpr int kShrinkRows = 4;
constexpr int kExpandRows = 8;

// Replaces each colour frame with its grey.
void MakeGrey(PlanBuilder& plan, std::vector<DeviceTensor>& frames, ChannelOrder order) {
  bool started = false;
  for (DeviceTensor& frame : frames) {
    if (frame.spec.channels() == 1) continue;
    const ElementType type = frame.spec.type;
    if (!std::exchange(started, true)) {
      plan.StartLaunch({{{"flow/tasks.inc", "flow/grey.cl"},
                         kGroupSize,
                         {Define("PIXEL", KernelTypeName(type)), Define("IS_FLOAT", IsFloat(type))}},
                        "flow_grey"});
    }
    const DeviceTensor grey = plan.NewTensor({type, {frame.height(), frame.width()}});
    plan.AddTask(GreyTask{.at = {frame.address, grey.address},
                          .width = frame.width(),
                          .height = frame.height(),
                          .frame_pitch = frame.pitch(),
                          .grey_pitch = grey.pitch(),
                          .channels = Narrow(frame.spec.channels()),
                          .blue = order == ChannelOrder::kBgr ? 0 : 2},
                 DivideUp(int64_t{frame.width()} * frame.height(), kGroupSize));
    frame = grey;
  }
}

// One blur and resize.
struct Shrink {
  DeviceTensor source;
  Size size;
  Sampling columns;
  Sampling rows;
  std::vector<float> blur;
  float gain = 1;
};

Address BlurConstant(PlanBuilder& plan, std::vector<float> blur, float gain) {
  for (float& weight : blur) weight *= gain;
  blur.push_back(0);
  return plan.Constant(std::move(blur));
}

// Does every shrink, whose sources have one type, in two launches.
std::vector<DeviceTensor> PlanShrinks(PlanBuilder& plan, const std::vector<Shrink>& shrinks) {
  const ElementType type = shrinks.front().source.spec.type;
  const ProgramSpec program{
      {"common/border.cl", "flow/tasks.inc", "flow/sampling.cl", "flow/shrink.cl"},
      kGroupSize,
      {Define("PIXEL4", KernelTypeName(type) + "4"), Define("ROWS", kShrinkRows)}};

  std::vector<DeviceTensor> images;
  plan.StartLaunch({program, "flow_shrink_rows"});
  for (const Shrink& shrink : shrinks) {
    const int width = shrink.source.width();
    const DeviceTensor& shorter =
        images.emplace_back(plan.NewTensor({ElementType::kFloat32, {shrink.size.height, width}}));
    plan.AddTask(ShrinkTask{.at = {shrink.source.address, shorter.address,
                                   BlurConstant(plan, shrink.blur, shrink.gain)},
                            .width = width,
                            .height = shorter.height(),
                            .source_pitch = shrink.source.pitch() / 4,
                            .target_pitch = shorter.pitch() / 4,
                            .sampling = shrink.rows,
                            .radius = Narrow(std::ssize(shrink.blur) / 2)},
                 DivideUp(DivideUp(width, 4) * shorter.height(), kGroupSize));
  }
  plan.StartLaunch({program, "flow_shrink_columns"});
  for (size_t i = 0; i < shrinks.size(); ++i) {
    const Shrink& shrink = shrinks[i];
    const auto [width, height] = shrink.size;
    const DeviceTensor image = plan.NewTensor({ElementType::kFloat32, {height, width}});
    plan.AddTask(
        ShrinkTask{.at = {images[i].address, image.address, BlurConstant(plan, shrink.blur, 1)},
                   .width = width,
                   .height = height,
                   .source_pitch = images[i].pitch(),
                   .target_pitch = image.pitch(),
                   .sampling = shrink.columns,
                   .radius = Narrow(std::ssize(shrink.blur) / 2)},
        DivideUp(width * DivideUp(height, kShrinkRows), kGroupSize));
    images[i] = image;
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
          static_cast<float>(options.intensity_scale)};
}

Shrink Halving(const DeviceTensor& finer, Size size) {
  return {finer,
          size,
          {.step = 2, .source_size = finer.width()},
          {.step = 2, .source_size = finer.height()},
          {1 / 16.0F, 4 / 16.0F, 6 / 16.0F, 4 / 16.0F, 1 / 16.0F}};
}

// The image of every frame on the finest layer, then on the next, and so on.
std::vector<DeviceTensor> PlanLayerImages(PlanBuilder& plan, const std::vector<DeviceTensor>& frames,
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

}  // namespace

std::vector<Expansion> PlanExpansions(PlanBuilder& plan, std::vector<DeviceTensor> frames,
                                      const FlowOptions& options) {
  MakeGrey(plan, frames, options.channel_order);
  const std::vector<DeviceTensor> images = PlanLayerImages(plan, frames, options);

  // A multiple of 8 keeps each tile's stores on 32-byte boundaries.
  const int tile_width = (kGroupSize - 2 * options.poly_n) / 8 * 8;
  plan.StartLaunch({{{"common/border.cl", "flow/tasks.inc", "flow/model.cl", "flow/expand_tiles.cl"},
                     kGroupSize,
                     {Define("POLY_N", options.poly_n), Define("ROWS", kExpandRows),
                      Define("TILE_WIDTH", tile_width)}},
                    "flow_expand_tiles"});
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
                 DivideUp(image.width(), tile_width) * DivideUp(image.height(), kExpandRows));
  }
  return expansions;
}

}  // namespace ocula::engine
