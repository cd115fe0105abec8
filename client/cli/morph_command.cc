#include <map>

#include "absl/strings/ascii.h"
#include "client/cli/commands.h"
#include "client/cli/inputs.h"
#include "client/cli/printing.h"
#include "common/status.h"
#include "ocula/files.h"

namespace ocula::cli {
namespace {

struct Arguments {
  Path image;
  Path output;
  std::string element = "rectangle:3";
  MorphologyOptions options;
};

absl::StatusOr<std::variant<ShapedElement, Tensor>> ReadCells(const std::string& element) {
  static const std::map<std::string, ElementShape> shapes = {
      {"rectangle", ElementShape::kRectangle},
      {"rect", ElementShape::kRectangle},
      {"ellipse", ElementShape::kEllipse},
      {"cross", ElementShape::kCross},
      {"diamond", ElementShape::kDiamond}};
  const size_t colon = element.find(':');
  const auto shape = shapes.find(absl::AsciiStrToLower(element.substr(0, colon)));
  if (shape != shapes.end() && colon != std::string::npos) {
    if (const auto size = Notation<Size>::Parse(element.substr(colon + 1))) {
      return ShapedElement{shape->second, *size};
    }
  }
  if (std::error_code error; std::filesystem::exists(element, error)) return ReadMask(element);
  return Invalid(
      "--element is \"", element,
      "\"; it must be a mask's file, or rectangle, ellipse, cross or diamond with a size, "
      "such as ellipse:31 or rectangle:5x3");
}

absl::Status Run(const Client& client, const Arguments& arguments) {
  OCULA_RETURN_IF_ERROR(CheckTensorFileName(arguments.output));
  MorphologyOptions options = arguments.options;
  OCULA_ASSIGN_OR_RETURN(options.element.cells, ReadCells(arguments.element));
  OCULA_ASSIGN_OR_RETURN(const Tensor image, ReadTensorFile(arguments.image));
  OCULA_ASSIGN_OR_RETURN(const MorphologyResult result, client.Morphology(image, options));
  PrintReport(result.report);
  return WriteTensorFile(arguments.output, result.image);
}

}  // namespace

void DefineMorph(const Command& command) {
  const auto arguments = std::make_shared<Arguments>();
  MorphologyOptions& options = arguments->options;
  command
      .AddChoice<MorphologyOperation>(
          "operation", options.operation,
          {"erode", "dilate", "open", "close", "gradient", "tophat", "blackhat"}, "What to do")
      .Required();
  command.Add("image", arguments->image, "The image").Required();
  command.Add("-o,--output", arguments->output, "A .png or .npy file").Required();
  command
      .Add("-e,--element", arguments->element,
           "rectangle, ellipse, cross or diamond with a size (ellipse:31, cross:5x3), or a "
           "mask's file")
      .ShowsDefault(arguments->element);
  command.Add("--anchor", options.element.anchor,
              "The element's cell that lies on the pixel; its centre by default");
  command.Add("--iterations", options.iterations, "How often to erode and dilate");
  command.AddChoice<Border>("--border", options.border,
                            {"ignore", "constant", "replicate", "reflect", "reflect_101"},
                            "What lies outside; ignore by default");
  command.Add("--border_value", options.border_value, "The value of a constant border");
  command.SetAction([arguments](const Client& client) { return Run(client, *arguments); });
}

}  // namespace ocula::cli
