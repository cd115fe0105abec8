#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "client/cli/commands.h"
#include "client/cli/parse.h"
#include "common/status.h"
#include "ocula/files.h"

namespace ocula::cli {
namespace {

// Cells that are not zero, whatever the file's type. In a colour picture, any colour but black.
absl::StatusOr<Tensor> ReadMask(const Path& path) {
  OCULA_ASSIGN_OR_RETURN(const Tensor file, ReadTensorFile(path));
  const TensorSpec& spec = file.spec();
  if (spec.shape.size() > 3) return Invalid(path.string(), " is ", spec.ToString(), ", not a mask");
  const std::vector<double> values = file.ToVector<double>();
  const int64_t channels = spec.channels();
  std::vector<uint8_t> cells;
  for (auto cell = values.begin(); cell != values.end(); cell += channels) {
    const bool transparent = channels == 4 && cell[3] == 0;
    const bool set =
        std::any_of(cell, cell + std::min<int64_t>(channels, 3), [](double v) { return v != 0; });
    cells.push_back(set && !transparent ? 1 : 0);
  }
  return Tensor::FromVector({spec.rows(), spec.columns()}, std::move(cells));
}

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
    if (const auto size = ParsePair(element.substr(colon + 1))) {
      return ShapedElement{shape->second, {size->x, size->y}};
    }
  }
  if (std::error_code error; std::filesystem::exists(element, error)) return ReadMask(element);
  return Invalid(
      "--element is \"", element,
      "\"; it must be a mask's file, or rectangle, ellipse, cross or diamond with a size, "
      "such as ellipse:31 or rectangle:5x3");
}

absl::Status CheckTableName(const Path& path) {
  if (path.empty() || HasExtension(path, ".npy")) return absl::OkStatus();
  return Invalid("cannot write ", path.string(), ": a table's name must end in .npy");
}

}  // namespace

absl::Status RunMorph(const Client& client, const MorphArguments& arguments) {
  OCULA_RETURN_IF_ERROR(CheckTensorFileName(arguments.output));
  MorphologyOptions options = arguments.options;
  OCULA_ASSIGN_OR_RETURN(options.element.cells, ReadCells(arguments.element));
  OCULA_ASSIGN_OR_RETURN(const Tensor image, ReadTensorFile(arguments.image));
  OCULA_ASSIGN_OR_RETURN(const MorphologyResult result, client.Morphology(image, options));
  PrintReport(result.report);
  return WriteTensorFile(arguments.output, result.image);
}

absl::Status RunIntegral(const Client& client, const IntegralArguments& arguments) {
  IntegralOptions options = arguments.options;
  options.sum = !arguments.sum.empty();
  options.squared = !arguments.squared_sum.empty();
  if (!options.sum && !options.squared) return Invalid("give --output, --squared, or both");
  if (arguments.sum == arguments.squared_sum)
    return Invalid("--output and --squared name one file");
  OCULA_RETURN_IF_ERROR(CheckTableName(arguments.sum));
  OCULA_RETURN_IF_ERROR(CheckTableName(arguments.squared_sum));
  OCULA_ASSIGN_OR_RETURN(const Tensor image, ReadTensorFile(arguments.image));
  OCULA_ASSIGN_OR_RETURN(const IntegralResult result, client.Integral(image, options));
  PrintReport(result.report);
  if (options.sum) OCULA_RETURN_IF_ERROR(WriteTensorFile(arguments.sum, result.sum));
  return options.squared ? WriteTensorFile(arguments.squared_sum, result.sqsum) : absl::OkStatus();
}

}  // namespace ocula::cli
