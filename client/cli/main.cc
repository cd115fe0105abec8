// The `ocula` command's arguments. Only this file includes CLI11, which is slow to compile.
#include <CLI/CLI.hpp>
#include <iostream>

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

void AddTableType(CLI::App& command, const std::string& option, std::optional<ElementType>& target,
                  const std::string& help) {
  static const std::map<std::string, ElementType> types = {{"int32", ElementType::kInt32},
                                                           {"int64", ElementType::kInt64},
                                                           {"float32", ElementType::kFloat32},
                                                           {"float64", ElementType::kFloat64}};
  const auto store = [&target](const std::string& name) { target = types.at(name); };
  command.add_option_function<std::string>(option, store, help)->check(CLI::IsMember(types));
}

void AddFarnebackOptions(CLI::App& command, FlowOptions& options) {
  const auto add = [&](const char* name, auto& value, const char* help) {
    command.add_option(name, value, help)->capture_default_str();
  };
  add("--pyr_scale", options.pyr_scale, "Each layer's size relative to the one below");
  add("--levels", options.levels, "Layers above the full-size one");
  add("--win_size", options.win_size, "The side of the averaging window");
  add("--iterations", options.iterations, "Iterations on each layer");
  add("--poly_n", options.poly_n, "The radius of the polynomial fit");
  add("--poly_sigma", options.poly_sigma, "The spread of the fit's weights");
  add("--intensity_scale", options.intensity_scale,
      "Multiplies the frames; 255 for frames in 0 to 1");
  AddChoice<FlowWindow>(command, "--window", options.window, {"box", "gaussian"},
                        "The window's weights; box by default");
  AddChoice<ChannelOrder>(command, "--channel_order", options.channel_order, {"bgr", "rgb"},
                          "For colour .npy frames; bgr by default");
  command.add_flag("--fast_pyramids", options.fast_pyramids, "Build each layer from the one below");
}

Action DefineFlow(CLI::App& command) {
  const auto arguments = std::make_shared<FlowArguments>();
  command.add_option("first", arguments->first, "The earlier frame")->required();
  command.add_option("second", arguments->second, "The later frame")->required();
  command
      .add_option("-o,--output", arguments->outputs,
                  "A .flo or .npy file, or a .png picture; may be repeated")
      ->required()
      ->allow_extra_args(false);
  command.add_option("--initial_flow", arguments->initial_flow,
                     "A .flo or .npy flow to start from");
  AddFarnebackOptions(command, arguments->options);
  return [arguments](const Client& client) { return RunFlow(client, *arguments); };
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
  AddTableType(command, "--sum_type", options.sum_type, "By default, one that cannot overflow");
  AddTableType(command, "--squared_type", options.squared_type, "float64 by default");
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
