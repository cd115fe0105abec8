// The `ocula` command's arguments. Only this file includes CLI11, which is slow to compile.
#include <CLI/CLI.hpp>
#include <iostream>

#include "absl/strings/str_cat.h"
#include "client/cli/commands.h"
#include "client/cli/parse.h"

namespace ocula::cli {
namespace {

constexpr int kBadUsage = 2;

using Action = std::function<absl::Status(const Client&)>;

// An option that takes one of `names`, which are in the order of Enum's values, from 1.
template <typename Enum, typename Target>
CLI::Option* AddChoice(CLI::App& command, const std::string& option, Target& target,
                       const std::vector<std::string>& names, const std::string& help) {
  const auto store = [&target, names](const std::string& name) {
    target = static_cast<Enum>(std::ranges::find(names, name) - names.begin() + 1);
  };
  return command.add_option_function<std::string>(option, store, help)
      ->transform(CLI::IsMember(names, CLI::ignore_case));
}

CLI::Option* AddPair(CLI::App& command, const std::string& option, std::function<void(Point)> store,
                     const std::string& help) {
  const auto parse = [option, store = std::move(store)](const std::string& text) {
    const std::optional<Point> pair = ParsePair(text);
    if (!pair) throw CLI::ValidationError(option, "\"" + text + "\" must be X,Y or one number");
    store(*pair);
  };
  return command.add_option_function<std::string>(option, parse, help)->type_name("X,Y");
}

template <typename Target>
CLI::Option* AddType(CLI::App& command, const std::string& option, Target& target,
                     std::initializer_list<ElementType> allowed, const std::string& help) {
  std::map<std::string, ElementType> types;
  for (const ElementType type : allowed) types[NameOf(type)] = type;
  const auto store = [&target, types](const std::string& name) { target = types.at(name); };
  return command.add_option_function<std::string>(option, store, help)->check(CLI::IsMember(types));
}

// An option that may be repeated, and takes `count` numbers with commas between each time.
template <typename Number>
CLI::Option* AddTuples(CLI::App& command, const std::string& option, const std::string& form,
                       size_t count, std::function<void(const std::vector<Number>&)> store,
                       const std::string& help) {
  const auto parse = [=, store = std::move(store)](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      const std::vector<Number> numbers = ParseNumbers<Number>(text);
      if (numbers.size() != count)
        throw CLI::ValidationError(option, absl::StrCat("\"", text, "\" must be ", form));
      store(numbers);
    }
  };
  return command.add_option_function<std::vector<std::string>>(option, parse, help)
      ->type_name(form)
      ->allow_extra_args(false);
}

void AddFarnebackOptions(CLI::App& group, FlowOptions& options) {
  const auto add = [&](const char* name, auto& value, const char* help) {
    group.add_option(name, value, help)->capture_default_str();
  };
  add("--pyr_scale", options.pyr_scale, "Each layer's size relative to the one below");
  add("--levels", options.levels, "Layers above the full-size one");
  add("--win_size", options.win_size, "The side of the averaging window");
  add("--iterations", options.iterations, "Iterations on each layer");
  add("--poly_n", options.poly_n, "The radius of the polynomial fit");
  add("--poly_sigma", options.poly_sigma, "The spread of the fit's weights");
  add("--intensity_scale", options.intensity_scale,
      "Multiplies the frames; 255 for frames in 0 to 1");
  AddChoice<FlowWindow>(group, "--window", options.window, {"box", "gaussian"},
                        "The window's weights; box by default");
  group.add_flag("--fast_pyramids", options.fast_pyramids, "Build each layer from the one below");
}

void AddBlockOptions(CLI::App& group, BlockFlowOptions& options) {
  const auto add_size = [&](const char* name, Size& size, const char* help) {
    AddPair(group, name, [&size](Point pair) { size = {pair.x, pair.y}; }, help);
  };
  add_size("--block", options.block, "The size of a block; 16 by default");
  add_size("--shift", options.shift, "The step between blocks; 8 by default");
  add_size("--max_range", options.max_range, "How far to search; 16 by default");
  group
      .add_option("--accept_level", options.accept_level, "The mean difference that ends a search")
      ->capture_default_str();
  group.add_option("--escape_level", options.escape_level, "The mean difference that voids one")
      ->capture_default_str();
}

void AddResultOptions(CLI::App& group, FlowArguments& arguments) {
  CLI::Option* grid = group.add_option("--grid", arguments.grid, "Average over cells of this side");
  CLI::Option* points = AddTuples<float>(
      group, "--point", "X,Y", 2,
      [&arguments](const auto& point) {
        arguments.points.insert(arguments.points.end(), point.begin(), point.end());
      },
      "Sample here; may be repeated");
  CLI::Option* file =
      group.add_option("--points", arguments.points_file, "Sample at the rows of a .npy file");
  CLI::Option* regions = AddTuples<int>(
      group, "--region", "X,Y,WIDTH,HEIGHT", 4,
      [&arguments](const auto& rect) {
        arguments.regions.rects.push_back({rect[0], rect[1], rect[2], rect[3]});
      },
      "Give statistics of this rectangle; may be repeated");
  grid->excludes(points, file, regions);
  points->excludes(file, regions);
  file->excludes(regions);
  group
      .add_option("--speed_threshold", arguments.regions.speed_threshold,
                  "The speed that counts as moving")
      ->capture_default_str()
      ->needs(regions);
  AddType(group, "--vector_type", arguments.vector_type,
          {ElementType::kFloat32, ElementType::kFloat16, ElementType::kInt16},
          "For .npy files; int16 counts 1/32 pixel");
  group.add_option("--confidence", arguments.confidence,
                   "A .png or .npy file for Farneback's confidence");
  group.add_option("--cost", arguments.cost, "A .npy file for block matching's costs");
  AddChoice<Picture>(group, "--picture", arguments.picture, {"wheel", "arrows"},
                     "What a .png output shows; wheel by default");
}

Action DefineFlow(CLI::App& command) {
  const auto arguments = std::make_shared<FlowArguments>();
  command.add_option("first", arguments->first, "The earlier frame, or a folder of frames")
      ->required();
  command.add_option("second", arguments->second, "The later frame");
  command
      .add_option("-o,--output", arguments->outputs,
                  "A .flo, .npy, .png or .csv file; may be repeated. With a folder of frames, {} "
                  "stands for the later "
                  "frame's name, and a plain folder gets .flo files")
      ->allow_extra_args(false);
  AddChoice<FlowMethodName>(command, "--method", arguments->method, {"farneback", "block"},
                            "farneback by default");
  AddChoice<ChannelOrder>(command, "--channel_order", arguments->farneback.channel_order,
                          {"bgr", "rgb"}, "For colour .npy frames; bgr by default");
  command.add_option("--initial_flow", arguments->initial_flow,
                     "A .flo or .npy flow to start two frames from");
  command.add_flag("--warm_start", arguments->warm_start,
                   "In a folder, start each pair from the last one's flow");
  command.add_option_function<double>(
      "--max_wait", [arguments](double seconds) { arguments->max_wait = absl::Seconds(seconds); },
      "In a folder, drop frames that wait this many seconds");
  CLI::App* farneback = command.add_option_group("Farneback's method");
  CLI::App* block = command.add_option_group("Block matching");
  AddFarnebackOptions(*farneback, arguments->farneback);
  AddBlockOptions(*block, arguments->block);
  AddResultOptions(*command.add_option_group("Results"), *arguments);
  return [arguments, farneback, block](const Client& client) {
    const bool is_block = arguments->method == FlowMethodName::kBlock;
    if ((is_block ? farneback : block)->count_all() > 0) {
      return absl::InvalidArgumentError(is_block
                                            ? "Farneback's options do not apply to --method=block"
                                            : "block matching's options need --method=block");
    }
    arguments->block.channel_order = arguments->farneback.channel_order;
    return RunFlow(client, *arguments);
  };
}

Action DefineMatch(CLI::App& command) {
  const auto arguments = std::make_shared<MatchArguments>();
  command.add_option("query", arguments->query, "A .npy file of descriptors")->required();
  command.add_option("train", arguments->train, "A .npy file for each train image")->required();
  command.add_option("-o,--output", arguments->output,
                     "A .csv or .npy file; CSV is printed by default");
  command.add_option("-k", arguments->options.k, "Matches for each query")->capture_default_str();
  AddChoice<Norm>(command, "--norm", arguments->options.norm, {"l2", "l2_squared", "hamming"},
                  "The distance; l2 by default");
  return [arguments](const Client& client) { return RunMatch(client, *arguments); };
}

Action DefineMorph(CLI::App& command) {
  const auto arguments = std::make_shared<MorphArguments>();
  MorphologyOptions& options = arguments->options;
  AddChoice<MorphologyOperation>(
      command, "operation", options.operation,
      {"erode", "dilate", "open", "close", "gradient", "tophat", "blackhat"}, "What to do")
      ->required();
  command.add_option("image", arguments->image, "The image")->required();
  command.add_option("-o,--output", arguments->output, "A .png or .npy file")->required();
  command
      .add_option("-e,--element", arguments->element,
                  "rectangle, ellipse, cross or diamond with a size (ellipse:31, cross:5x3), or a "
                  "mask's file")
      ->capture_default_str();
  AddPair(
      command, "--anchor", [&options](Point anchor) { options.element.anchor = anchor; },
      "The element's cell that lies on the pixel; its centre by default");
  command.add_option("--iterations", options.iterations, "How often to erode and dilate")
      ->capture_default_str();
  AddChoice<Border>(command, "--border", options.border,
                    {"ignore", "constant", "replicate", "reflect", "reflect_101"},
                    "What lies outside; ignore by default");
  command.add_option("--border_value", options.border_value, "The value of a constant border");
  return [arguments](const Client& client) { return RunMorph(client, *arguments); };
}

Action DefineIntegral(CLI::App& command) {
  const auto arguments = std::make_shared<IntegralArguments>();
  IntegralOptions& options = arguments->options;
  command.add_option("image", arguments->image, "The image")->required();
  command.add_option("-o,--output", arguments->sum, "A .npy file for the sums");
  command.add_option("--squared", arguments->squared_sum, "A .npy file for the sums of squares");
  const auto types = {ElementType::kInt32, ElementType::kInt64, ElementType::kFloat32,
                      ElementType::kFloat64};
  AddType(command, "--sum_type", options.sum_type, types, "By default, one that cannot overflow");
  AddType(command, "--squared_type", options.squared_type, types, "float64 by default");
  command.add_flag("--allow_wraparound", options.allow_wraparound, "Let integer tables overflow");
  return [arguments](const Client& client) { return RunIntegral(client, *arguments); };
}

Action DefineInfo(CLI::App& /*command*/) { return RunInfo; }

Action DefineHealth(CLI::App& command) {
  const auto seconds = std::make_shared<double>(0);
  command.add_option("--wait", *seconds, "Seconds to wait for that")->check(CLI::NonNegativeNumber);
  return [seconds](const Client& client) { return RunHealth(client, absl::Seconds(*seconds)); };
}

int Main(int argc, char** argv) {
  CLI::App app("Runs computer vision on an Ocula server. Images are PNG, JPEG or .npy.", "ocula");
  app.require_subcommand(1)->fallthrough()->set_version_flag("--version", "ocula " OCULA_VERSION);
  ClientOptions connection;
  app.add_option("--server", connection.address,
                 "HOST:PORT or unix:PATH; $OCULA_SERVER or 127.0.0.1:50051 by default");
  app.add_option_function<double>(
         "--timeout", [&](double seconds) { connection.timeout = absl::Seconds(seconds); },
         "Seconds to allow each call")
      ->check(CLI::PositiveNumber);

  std::map<const CLI::App*, Action> actions;
  const auto define = [&](const char* name, const char* help, Action (*define_options)(CLI::App&)) {
    CLI::App* command = app.add_subcommand(name, help);
    actions[command] = define_options(*command);
  };
  define("flow", "Optical flow between frames", DefineFlow);
  define("match", "The nearest train descriptors of each query", DefineMatch);
  define("morph", "Erosion, dilation and the operations made of them", DefineMorph);
  define("integral", "Integral images", DefineIntegral);
  define("info", "The server's version, devices and limits", DefineInfo);
  define("health", "Succeeds if the server takes requests", DefineHealth);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? EXIT_SUCCESS : kBadUsage;
  }

  absl::Status status = actions.at(app.get_subcommands().front())(Client(connection));
  if (!std::cout.flush()) status.Update(absl::UnavailableError("cannot write to standard output"));
  if (!status.ok()) std::cerr << "ocula: " << status.message() << "\n";
  return status.ok() ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace
}  // namespace ocula::cli

int main(int argc, char** argv) {
  try {
    return ocula::cli::Main(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "ocula: " << error.what() << "\n";
    return EXIT_FAILURE;
  }
}
