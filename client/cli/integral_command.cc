#include <set>

#include "client/cli/commands.h"
#include "client/cli/inputs.h"
#include "client/cli/printing.h"
#include "client/cli/table.h"
#include "common/status.h"
#include "ocula/files.h"

namespace ocula::cli {
namespace {

using enum ElementType;

struct Arguments {
  Path image;
  TableOutput output;  // The sums, or the rectangles' statistics.
  Path squared_sum;
  Path tilted_sum;
  std::vector<Rect> rectangles;
  Path rectangles_file;
  IntegralOptions options;
};

absl::StatusOr<IntegralResult> Compute(const Client& client, const Path& path,
                                       const IntegralOptions& options) {
  OCULA_ASSIGN_OR_RETURN(const Tensor image, ReadTensorFile(path));
  OCULA_ASSIGN_OR_RETURN(IntegralResult result, client.Integral(image, options));
  PrintReport(result.report);
  return result;
}

absl::Status CheckTableNames(const std::vector<Path>& paths) {
  std::set<Path> named;
  for (const Path& path : paths) {
    if (path.empty()) continue;
    if (!HasExtension(path, ".npy"))
      return Invalid("cannot write ", path.string(), ": a table's name must end in .npy");
    if (!named.insert(std::filesystem::absolute(path).lexically_normal()).second)
      return Invalid(path.string(), " is named for two tables");
  }
  return named.empty() ? Invalid("give --output, --squared, --tilted or some rectangles")
                       : absl::OkStatus();
}

absl::Status RunTables(const Client& client, const Arguments& arguments) {
  const Path& sum = arguments.output.path;
  if (arguments.output.format) return Invalid("--format needs rectangles; tables are .npy files");
  OCULA_RETURN_IF_ERROR(CheckTableNames({sum, arguments.squared_sum, arguments.tilted_sum}));
  IntegralOptions options = arguments.options;
  options.sum = !sum.empty();
  options.squared = !arguments.squared_sum.empty();
  options.tilted = !arguments.tilted_sum.empty();
  OCULA_ASSIGN_OR_RETURN(const IntegralResult result, Compute(client, arguments.image, options));
  if (options.sum) OCULA_RETURN_IF_ERROR(WriteTensorFile(sum, result.sum));
  if (options.squared) OCULA_RETURN_IF_ERROR(WriteTensorFile(arguments.squared_sum, result.sqsum));
  return options.tilted ? WriteTensorFile(arguments.tilted_sum, result.tilted) : absl::OkStatus();
}

absl::StatusOr<Tensor> ReadRectangles(const Arguments& arguments) {
  std::vector<int32_t> numbers;
  if (!arguments.rectangles_file.empty()) {
    OCULA_ASSIGN_OR_RETURN(
        numbers, ReadIntegerRows(arguments.rectangles_file, {"x", "y", "width", "height"}));
  }
  for (const auto& [x, y, width, height] : arguments.rectangles) {
    numbers.insert(numbers.end(), {x, y, width, height});
  }
  const Shape shape = {std::ssize(numbers) / 4, 4};
  return Tensor::FromVector(shape, std::move(numbers));
}

template <typename T>
std::vector<Table::Cell> CellsAs(const Tensor& tensor) {
  const std::vector<T> values = tensor.ToVector<T>();
  return {values.begin(), values.end()};
}

std::vector<Table::Cell> Cells(const Tensor& tensor) {
  if (tensor.type() == kInt64) return CellsAs<int64_t>(tensor);
  return tensor.type() == kFloat32 ? CellsAs<float>(tensor) : CellsAs<double>(tensor);
}

absl::Status RunRectangles(const Client& client, const Arguments& arguments) {
  IntegralOptions options = arguments.options;
  OCULA_ASSIGN_OR_RETURN(options.rectangles, ReadRectangles(arguments));
  OCULA_ASSIGN_OR_RETURN(const IntegralResult result, Compute(client, arguments.image, options));
  const auto& [sum, mean, variance] = result.rectangles;
  OCULA_ASSIGN_OR_RETURN(Table table,
                         Table::Make(arguments.output, {{"rectangle", kInt32},
                                                        {"channel", kInt32},
                                                        {"sum", sum.type()},
                                                        {"mean", mean.type()},
                                                        {"variance", variance.type()}}));
  const std::vector<Table::Cell> sums = Cells(sum), means = Cells(mean), spreads = Cells(variance);
  const auto channels = static_cast<int32_t>(sum.spec().columns());
  for (int32_t i = 0; i < std::ssize(sums); ++i) {
    table.Add({i / channels, i % channels, sums[i], means.at(i), spreads.at(i)});
  }
  return table.Finish();
}

}  // namespace

void DefineIntegral(const Command& command) {
  const auto arguments = std::make_shared<Arguments>();
  IntegralOptions& options = arguments->options;
  command.Add("image", arguments->image, "The image").Required();
  arguments->output.AddOptionsTo(
      command, "A .npy file for the sums; for rectangles, a .csv, .json or .npy file");
  command.Add("--region", options.region, "Work as if the image were cropped to this");

  const Command tables = command.AddGroup("Tables");
  tables.Add("--squared", arguments->squared_sum, "A .npy file for the sums of squares");
  tables.Add("--tilted", arguments->tilted_sum, "A .npy file for the tilted sums");
  const std::vector types = {kInt32, kInt64, kFloat32, kFloat64};
  tables.AddType("--sum_type", options.sum_type, types, "By default, one that cannot overflow");
  tables.AddType("--squared_type", options.squared_type, types, "float64 by default");
  tables.AddFlag("--allow_wraparound", options.allow_wraparound, "Let integer tables overflow");

  const Command statistics = command.AddGroup("Sums, means and variances, instead of tables");
  const Option listed =
      statistics.Add("--rectangle", arguments->rectangles, "Of this rectangle; may be repeated");
  statistics
      .Add("--rectangles", arguments->rectangles_file,
           "Of each row of a text or .npy file: x, y, width, height")
      .Excludes({listed});
  statistics.AddType("--statistics_type", options.statistics_type, {kFloat32, kFloat64},
                     "float64 by default");

  command.SetAction([arguments, tables](const Client& client) {
    if (arguments->rectangles.empty() && arguments->rectangles_file.empty())
      return RunTables(client, *arguments);
    if (tables.IsUsed()) return Invalid("the options of tables do not apply to rectangles");
    return RunRectangles(client, *arguments);
  });
}

}  // namespace ocula::cli
