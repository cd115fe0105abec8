#include "client/cli/options/morph.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "absl/strings/ascii.h"
#include "client/cli/io/file_readers.h"
#include "common/status.h"
#include "ocula/files.h"

namespace ocula::cli {
namespace {

constexpr const char* kElementForms =
    "rectangle, ellipse, cross or diamond with a size (ellipse:31, cross:5x3), rows of 1, 0 and "
    "-1 (0,1,0/1,-1,1), or a mask's file";

bool IsCell(double value) { return value == 0 || std::abs(value) == 1; }

std::optional<ShapedElement> ParseShape(const std::string& text) {
  static const std::map<std::string, ElementShape> shapes = {
      {"rectangle", ElementShape::kRectangle},
      {"rect", ElementShape::kRectangle},
      {"ellipse", ElementShape::kEllipse},
      {"cross", ElementShape::kCross},
      {"diamond", ElementShape::kDiamond}};
  const std::pair<std::string, std::string> parts = absl::StrSplit(text, absl::MaxSplits(':', 1));
  const auto shape = shapes.find(absl::AsciiStrToLower(parts.first));
  const std::optional<Size> size = Notation<Size>::Parse(parts.second);
  if (shape == shapes.end() || !size) return std::nullopt;
  return ShapedElement{shape->second, *size};
}

// "0,1,0/1,-1,1" has two rows.
std::optional<Tensor> ParseCells(const std::string& text) {
  // A lone number is more likely meant as a size.
  if (text.find_first_of(",/") == std::string::npos) return std::nullopt;
  const std::vector<absl::string_view> rows = absl::StrSplit(text, '/');
  const size_t width = ParseNumbers<int>(rows.front()).size();
  std::vector<int8_t> cells;
  for (const absl::string_view row : rows) {
    const std::vector<int> numbers = ParseNumbers<int>(row);
    if (numbers.empty() || numbers.size() != width || !std::ranges::all_of(numbers, IsCell))
      return std::nullopt;
    cells.insert(cells.end(), numbers.begin(), numbers.end());
  }
  return *Tensor::FromVector({std::ssize(rows), static_cast<int64_t>(width)}, std::move(cells));
}

absl::StatusOr<Tensor> ReadHitMissCells(const Path& path) {
  OCULA_ASSIGN_OR_RETURN(const Tensor file, ReadTensorFile(path));
  const std::vector<double> values = file.ToVector<double>();
  if (const auto bad = std::ranges::find_if_not(values, IsCell); bad != values.end()) {
    return Invalid(path.string(), " has ", *bad, "; hit-miss's cells must be 1, -1 or 0");
  }
  return Tensor::FromVector(file.shape(), file.ToVector<int8_t>());
}

absl::StatusOr<std::variant<ShapedElement, Tensor>> ReadElement(const MorphArguments& arguments) {
  const std::string& element = arguments.element;
  if (const std::optional<ShapedElement> shaped = ParseShape(element)) return *shaped;
  if (const std::optional<Tensor> cells = ParseCells(element)) return *cells;
  if (std::error_code error; std::filesystem::exists(element, error)) {
    const bool is_hit_miss = arguments.options.operation == MorphologyOperation::kHitMiss;
    return is_hit_miss ? ReadHitMissCells(element) : ReadMask(element);
  }
  return Invalid("--element is \"", element, "\"; it must be ", kElementForms);
}

}  // namespace

void AddMorphOptions(const Command& command, MorphArguments& arguments) {
  MorphologyOptions& options = arguments.options;
  // generated: flags MorphologyOptions command operation iterations border border_value
  command
      .AddChoice<MorphologyOperation>(
          "operation", options.operation,
          {"erode", "dilate", "open", "close", "gradient", "tophat", "blackhat", "hitmiss"},
          "What to do")
      .Required();
  command.Add("--iterations", options.iterations,
              "How often each erosion and dilation is applied. From 0 to 1000");
  command.AddChoice<Border>("--border", options.border,
                            {"ignore", "constant", "replicate", "reflect", "reflect_101"},
                            "What lies outside the image. By default ignore");
  command.Add("--border_value", options.border_value,
              "The value of a constant border, for every channel. A number");
  // end generated
  command.Add("-e,--element", arguments.element, kElementForms).ShowsDefault(arguments.element);
  command.Add("--anchor", options.element.anchor,
              "The element's cell that lies on the pixel; its centre by default");
  const Option region = command.Add("--region", options.region, "Filter and write only this part");
  command.AddFlag("--isolated", options.isolated, "Put the border around the region").Needs(region);
}

absl::StatusOr<MorphologyOptions> ReadMorphOptions(const MorphArguments& arguments) {
  MorphologyOptions options = arguments.options;
  OCULA_ASSIGN_OR_RETURN(options.element.cells, ReadElement(arguments));
  return options;
}

}  // namespace ocula::cli
