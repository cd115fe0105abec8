#include "client/cli/options/flow.h"

#include "common/status.h"

namespace ocula::cli {
namespace {

void AddFarnebackOptions(const Command& group, FlowOptions& options) {
  // generated: flags FlowOptions group -channel_order
  group.Add("--pyr_scale", options.pyr_scale,
            "The size of each pyramid layer relative to the one below. Above 0 and below 1");
  group.Add("--levels", options.levels, "The number of layers above the full-size one. At least 0");
  group.Add("--win_size", options.win_size,
            "The side of the averaging window. From 1 to 201, in pixels");
  group.Add("--iterations", options.iterations, "Iterations on each layer. From 0 to 100");
  group.Add("--poly_n", options.poly_n, "The radius of the polynomial fit. From 1 to 9, in pixels");
  group.Add("--poly_sigma", options.poly_sigma,
            "The standard deviation of the fit's weights, where 0 means 0.3 * poly_n. From 0.1 to "
            "100, or 0, in pixels");
  group.AddChoice<FlowWindow>("--window", options.window, {"box", "gaussian"},
                              "The averaging window's weights. By default box");
  group.AddFlag("--fast_pyramids", options.fast_pyramids,
                "Builds each layer from the one below with a 5-tap filter, as OpenCV's GPU code "
                "does, instead of from the full frame");
  group.Add("--intensity_scale", options.intensity_scale,
            "Multiplies the grey frames first, since the method needs contrast like that of bytes. "
            "From 1e-9 to 1e9. By default the frames' values choose it: 255 for masks and for 0 to "
            "1, and 1, which is OpenCV's, for frames that have enough");
  // end generated
}

void AddBlockOptions(const Command& group, BlockFlowOptions& options) {
  // generated: flags BlockFlowOptions group -channel_order
  group.Add("--block", options.block,
            "The size of a block. Each side from 1 to 128, in pixels. By default 16x16");
  group.Add(
      "--shift", options.shift,
      "The step from one block to the next. Each side from 1 to 65535, in pixels. By default 8x8");
  group.Add(
      "--max_range", options.max_range,
      "How far to search to either side. Each side from 0 to 256, in pixels. By default 16x16");
  group.Add("--accept_level", options.accept_level,
            "The mean difference that ends a search. From 0 to 255. By default 2, scaled down for "
            "masks of 0 and 1");
  group.Add("--escape_level", options.escape_level,
            "The mean difference above which the start stands. From 0 to 255. By default 128, "
            "scaled down likewise");
  // end generated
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

}  // namespace ocula::cli
