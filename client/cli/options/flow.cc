#include "client/cli/options/flow.h"

#include "common/status.h"

namespace ocula::cli {
namespace {

void AddFarnebackOptions(const Command& group, FlowOptions& options) {
  group.Add("--pyr_scale", options.pyr_scale, "Each layer's size relative to the one below");
  group.Add("--levels", options.levels, "Layers above the full-size one");
  group.Add("--win_size", options.win_size, "The side of the averaging window");
  group.Add("--iterations", options.iterations, "Iterations on each layer");
  group.Add("--poly_n", options.poly_n, "The radius of the polynomial fit");
  group.Add("--poly_sigma", options.poly_sigma, "The spread of the fit's weights");
  group.Add("--intensity_scale", options.intensity_scale,
            "Multiplies the frames; by default, to suit their values");
  group.AddChoice<FlowWindow>("--window", options.window, {"box", "gaussian"},
                              "The window's weights; box by default");
  group.AddFlag("--fast_pyramids", options.fast_pyramids, "Build each layer from the one below");
}

void AddBlockOptions(const Command& group, BlockFlowOptions& options) {
  group.Add("--block", options.block, "The size of a block; 16 by default");
  group.Add("--shift", options.shift, "The step between blocks; 8 by default");
  group.Add("--max_range", options.max_range, "How far to search; 16 by default");
  group.Add("--accept_level", options.accept_level,
            "The mean difference that ends a search; 2 by default");
  group.Add("--escape_level", options.escape_level,
            "The mean difference that voids one; 128 by default");
}

void AddResultOptions(const Command& group, FlowArguments& arguments) {
  const auto read_point = [&arguments](const std::string& text) {
    const std::vector<float> point = ParseNumbers<float>(text);
    arguments.points.insert(arguments.points.end(), point.begin(), point.end());
    return point.size() == 2;
  };
  const Option grid = AddFlowGridOptions(group, arguments);
  const Option points =
      group.AddRepeated("--point", "X,Y", read_point, "Sample here; may be repeated");
  const Option file = group.Add("--points", arguments.points_file,
                                "Sample at each row of a table or .npy file: x, y");
  const Option regions = group.Add("--region", arguments.regions.rects,
                                   "Give statistics of this rectangle; may be repeated");
  const Option table =
      group.Add("--regions", arguments.regions_file,
                "The same for each row of a table or .npy file: x, y, width, height");
  grid.Excludes({points, file, regions, table});
  points.Excludes({file, regions, table});
  file.Excludes({regions, table});
  regions.Excludes({table});
  group
      .Add("--speed_threshold", arguments.regions.speed_threshold,
           "The speed that counts as moving in a region")
      .Excludes({grid, points, file});
  group.Add("--confidence", arguments.confidence, "A .png or .npy file for Farneback's confidence");
  group.Add("--cost", arguments.cost, "A .npy file for block matching's costs");
  group.AddChoice<Picture>("--picture", arguments.picture, {"wheel", "arrows"},
                           "What a .png output shows; wheel by default");
}

}  // namespace

std::function<absl::Status()> AddFlowMethodOptions(const Command& command,
                                                   FlowArguments& arguments) {
  command.AddChoice<FlowMethodName>("--method", arguments.method, {"farneback", "block"},
                                    "farneback by default");
  command.AddChoice<ChannelOrder>("--channel_order", arguments.farneback.channel_order,
                                  {"bgr", "rgb"}, "For colour .npy frames; bgr by default");
  const Command farneback = command.AddGroup("Farneback's method");
  const Command block = command.AddGroup("Block matching");
  AddFarnebackOptions(farneback, arguments.farneback);
  AddBlockOptions(block, arguments.block);
  return [&arguments, farneback, block] {
    const bool is_block = arguments.method == FlowMethodName::kBlock;
    if ((is_block ? farneback : block).IsUsed()) {
      return Invalid(is_block ? "Farneback's options do not apply to --method=block"
                              : "block matching's options need --method=block");
    }
    arguments.block.channel_order = arguments.farneback.channel_order;
    return absl::OkStatus();
  };
}

Option AddFlowGridOptions(const Command& group, FlowArguments& arguments) {
  group.AddType("--vector_type", arguments.vector_type,
                {ElementType::kFloat32, ElementType::kFloat16, ElementType::kInt16},
                "For .npy files; int16 counts 1/32 pixel");
  return group.Add("--grid", arguments.grid, "Average over cells of this side");
}

void DefineFlow(const Command& command) {
  const auto arguments = std::make_shared<FlowArguments>();
  command
      .Add("frames", arguments->frames,
           "Two frames, the earlier first; or a video's, as more files in order, a folder or an "
           "animation")
      .Required();
  command.Add("-o,--output", arguments->outputs,
              "A .flo, .npy or .png file, or a .csv or .json table; may be repeated. For a video, "
              "{} stands for the later frame's name, and a plain folder gets .flo files");
  command.Add("--initial_flow", arguments->initial_flow,
              "A .flo or .npy flow to start two frames from");
  command.AddFlag("--warm_start", arguments->warm_start,
                  "In a video, start each pair from the last one's flow");
  command.Add("--max_wait", arguments->max_wait, "In a video, drop frames that wait this long");
  const auto settle_method = AddFlowMethodOptions(command, *arguments);
  AddResultOptions(command.AddGroup("Results"), *arguments);
  command.SetAction([arguments, settle_method](const Client& client) {
    OCULA_RETURN_IF_ERROR(settle_method());
    return RunFlow(client, *arguments);
  });
}

}  // namespace ocula::cli
