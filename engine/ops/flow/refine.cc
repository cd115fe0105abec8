#include "engine/ops/flow/refine.h"

#include "engine/core/arithmetic.h"
#include "engine/ops/flow/geometry.h"

namespace ocula::engine {
namespace {

constexpr int kGroupSize = 128;
constexpr int64_t kVectorBytes = 2 * sizeof(float);
constexpr int64_t kQuintBytes = 5 * sizeof(float);

DeviceTensor NewFlow(PlanBuilder& plan, Size size) {
  return plan.NewTensor({ElementType::kFloat32, {size.height, size.width, 2}});
}

DeviceTensor ShrinkInitialFlow(PlanBuilder& plan, const DeviceTensor& flow, const Layer& layer) {
  const KernelSpec kernel{{{"flow/tasks.inc", "flow/average.cl"}, kGroupSize}, "flow_average"};
  const auto [width, height] = layer.size;
  const DeviceTensor shorter = NewFlow(plan, {flow.width(), height});
  plan.AddLaunch(kernel,
                 AverageFlowTask{.at = {flow.address, shorter.address},
                                 .source_size = flow.height(),
                                 .target_size = height,
                                 .source_step = flow.pitch_in(kVectorBytes),
                                 .target_step = shorter.pitch_in(kVectorBytes),
                                 .lines = flow.width(),
                                 .source_line_step = 1,
                                 .target_line_step = 1,
                                 .gain = 1},
                 DivideUp(int64_t{flow.width()} * height, kGroupSize));
  DeviceTensor shrunk = NewFlow(plan, layer.size);
  plan.AddLaunch(kernel,
                 AverageFlowTask{.at = {shorter.address, shrunk.address},
                                 .source_size = flow.width(),
                                 .target_size = width,
                                 .source_step = 1,
                                 .target_step = 1,
                                 .lines = height,
                                 .source_line_step = shorter.pitch_in(kVectorBytes),
                                 .target_line_step = shrunk.pitch_in(kVectorBytes),
                                 .gain = static_cast<float>(layer.scale)},
                 DivideUp(int64_t{width} * height, kGroupSize));
  return shrunk;
}

// The tunables of kernels/flow/iterate_tiles.cl, and the launch geometry that follows from them.
struct IterationTiles {
  IterationTiles(const DeviceTraits& device, Size layer, int radius)
      : group_size(radius <= 20 ? 128 : 256),
        // Long runs read each value least often. Short ones make the groups that a small layer
        // needs to fill the device.
        run(int64_t{layer.width} * layer.height >= int64_t{2048} * device.compute_units ? 8 : 2),
        taps(Narrow(RoundUp(run + 2 * radius, 4))),
        width(Narrow(RoundUp(DivideUp(layer.width, DivideUp(layer.width, widest())), run))),
        groups(DivideUp(layer.width, width) * DivideUp(layer.height, run)) {}

  int widest() const { return (group_size - taps) / run * run + run; }

  KernelSpec kernel() const {
    return {{{"common/border.cl", "flow/tasks.inc", "flow/model.cl", "flow/iterate_tiles.cl"},
             group_size,
             {Define("RUN", run)}},
            "flow_iterate_tiles"};
  }

  int group_size;
  int run;
  int taps;
  int width;
  int64_t groups;
};

struct LayerInputs {
  Size size;
  Address first;
  Address second;
  std::optional<DeviceTensor> coarser_flow;
  float gain = 1;
};

DeviceTensor RefineLayer(PlanBuilder& plan, const LayerInputs& layer, Address window,
                         const FlowOptions& options) {
  const auto [width, height] = layer.size;
  const int64_t pixels = int64_t{width} * height;
  DeviceTensor flow = NewFlow(plan, layer.size);
  // Each launch stores terms for the next, except the last, which stores the flow.
  const auto terms_after = [&](int iterations) {
    return iterations < options.iterations ? plan.NewBuffer(pixels * kQuintBytes) : Address();
  };

  Address terms = terms_after(0);
  StartLayerTask start{.at = {.first = layer.first,
                              .second = layer.second,
                              .terms = terms,
                              .flow = terms ? Address() : flow.address},
                       .width = width,
                       .height = height,
                       .flow_pitch = flow.pitch_in(kVectorBytes),
                       .gain = layer.gain};
  if (const std::optional<DeviceTensor>& coarser = layer.coarser_flow) {
    start.at.coarser_flow = coarser->address;
    start.coarser_pitch = coarser->pitch_in(kVectorBytes);
    start.columns = ResizeSampling(coarser->width(), width);
    start.rows = ResizeSampling(coarser->height(), height);
  }
  plan.AddLaunch(
      {{{"flow/tasks.inc", "flow/sampling.cl", "flow/model.cl", "flow/start_layer.cl"}, kGroupSize},
       "flow_start_layer"},
      start, DivideUp(pixels, kGroupSize));

  const int radius = options.win_size / 2;
  const IterationTiles tiles(plan.device(), layer.size, radius);
  const KernelSpec kernel = tiles.kernel();
  for (int done = 1; done <= options.iterations; ++done) {
    const Address next_terms = terms_after(done);
    plan.AddLaunch(kernel,
                   IterateTask{.at = {terms, layer.first, layer.second, window, next_terms,
                                      next_terms ? Address() : flow.address},
                               .width = width,
                               .height = height,
                               .flow_pitch = flow.pitch_in(kVectorBytes),
                               .radius = radius,
                               .taps = tiles.taps,
                               .tile_width = tiles.width,
                               // Start where the last launch ended, while that is still cached.
                               .reversed = done % 2},
                   tiles.groups);
    terms = next_terms;
  }
  return flow;
}

}  // namespace

DeviceTensor PlanRefinement(PlanBuilder& plan, Size frame, const Expansion& first,
                            const Expansion& second, const std::optional<DeviceTensor>& initial_flow,
                            const FlowOptions& options) {
  const std::vector<Layer> layers = PyramidLayers(frame, options);
  std::vector<float> weights = WindowWeights(options);
  weights.resize(weights.size() + 16);  // Runs read past the window's end.
  const Address window = plan.Constant(std::move(weights));

  LayerInputs inputs{.coarser_flow = initial_flow};
  if (initial_flow && layers.size() > 1) {
    inputs.coarser_flow = ShrinkInitialFlow(plan, *initial_flow, layers.back());
  }
  DeviceTensor flow;
  for (size_t index = layers.size(); index-- > 0;) {
    inputs.size = layers[index].size;
    inputs.first = first[index].address;
    inputs.second = second[index].address;
    flow = RefineLayer(plan, inputs, window, options);
    inputs.coarser_flow = flow;
    inputs.gain = static_cast<float>(1 / options.pyr_scale);
  }
  return flow;
}

}  // namespace ocula::engine
