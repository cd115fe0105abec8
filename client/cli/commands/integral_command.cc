#include "client/cli/commands/batch.h"
#include "client/cli/commands/commands.h"
#include "client/cli/io/file_readers.h"
#include "client/cli/io/file_table.h"
#include "client/cli/io/output_files.h"
#include "common/status.h"

namespace ocula::cli {
namespace {

using enum ElementType;

struct IntegralArguments {
  BatchArguments batch;
  TableOutput output;  // The sums, or the rectangles' statistics.
  Path squared_sum;
  Path tilted_sum;
  std::vector<Rect> rectangles;
  Path rectangles_file;
  IntegralOptions options;
};

absl::Status RunTables(const Client& client, const IntegralArguments& arguments,
                       const InputFiles& inputs) {
  if (arguments.output.format) return Invalid("--format is for rectangles; tables are .npy files");
  using Member = Tensor IntegralResult::*;
  std::vector<std::pair<Member, OutputFiles>> outputs;
  FileClaims claims(inputs, {});
  for (const auto& [table, path] : {std::pair(&IntegralResult::sum, arguments.output.path),
                                    std::pair(&IntegralResult::sqsum, arguments.squared_sum),
                                    std::pair(&IntegralResult::tilted, arguments.tilted_sum)}) {
    if (path.empty()) continue;
    OCULA_ASSIGN_OR_RETURN(OutputFiles files, OutputFiles::Make(path, {".npy"}, inputs, claims));
    outputs.emplace_back(table, std::move(files));
  }
  if (outputs.empty()) return Invalid("give --output, --squared, --tilted or some rectangles");
  IntegralOptions options = arguments.options;
  options.sum = !arguments.output.path.empty();
  options.squared = !arguments.squared_sum.empty();
  options.tilted = !arguments.tilted_sum.empty();
  const auto process = [&](const InputFile& file,
                           const Tensor& image) -> absl::StatusOr<FileOutcome> {
    OCULA_ASSIGN_OR_RETURN(const IntegralResult result, client.Integral(image, options));
    for (const auto& [table, files] : outputs)
      OCULA_RETURN_IF_ERROR(files.Write(file, result.*table));
    return FileOutcome{result.report};
  };
  return ForEachFile(inputs, arguments.batch.jobs, process);
}

absl::StatusOr<Tensor> RectanglesOf(const IntegralArguments& arguments) {
  if (!arguments.rectangles_file.empty()) return ReadRectangles(arguments.rectangles_file);
  std::vector<int32_t> numbers;
  for (const auto& [x, y, width, height] : arguments.rectangles) {
    numbers.insert(numbers.end(), {x, y, width, height});
  }
  return Tensor::FromVector({std::ssize(arguments.rectangles), 4}, std::move(numbers));
}

absl::StatusOr<FileTable> MakeTable(const IntegralArguments& arguments, const InputFiles& inputs,
                                    ElementType sum_type) {
  const ElementType type = arguments.options.statistics_type.value_or(kFloat64);
  return FileTable::Make(arguments.output, inputs,
                         {{"rectangle", kInt32},
                          {"channel", kInt32},
                          {"sum", sum_type},
                          {"mean", type},
                          {"variance", type}});
}

void AddRows(const InputFile& file, const RectangleStatistics& statistics, FileTable& table) {
  const std::vector<Table::Cell> sums = CellsOf(statistics.sum), means = CellsOf(statistics.mean),
                                 variances = CellsOf(statistics.variance);
  const auto channels = static_cast<int32_t>(statistics.sum.spec().columns());
  for (int32_t i = 0; i < std::ssize(sums); ++i)
    table.Add(file, {i / channels, i % channels, sums[i], means.at(i), variances.at(i)});
}

absl::Status RunRectangles(const Client& client, const IntegralArguments& arguments,
                           const InputFiles& inputs) {
  OCULA_RETURN_IF_ERROR(
      FileClaims(inputs, {arguments.rectangles_file}).Claim(arguments.output.path, "--output"));
  IntegralOptions options = arguments.options;
  OCULA_ASSIGN_OR_RETURN(options.rectangles, RectanglesOf(arguments));
  // Many images may mix whole sums with others. A lone one's keep their type.
  OCULA_ASSIGN_OR_RETURN(FileTable table, MakeTable(arguments, inputs, kFloat64));
  const auto process = [&](const InputFile& file,
                           const Tensor& image) -> absl::StatusOr<FileOutcome> {
    OCULA_ASSIGN_OR_RETURN(const IntegralResult result, client.Integral(image, options));
    const auto add_rows = [&, statistics = result.rectangles]() -> absl::Status {
      if (!inputs.many) {
        OCULA_ASSIGN_OR_RETURN(table, MakeTable(arguments, inputs, statistics.sum.type()));
      }
      AddRows(file, statistics, table);
      return absl::OkStatus();
    };
    return FileOutcome{result.report, add_rows};
  };
  return table.FinishAfter(ForEachFile(inputs, arguments.batch.jobs, process));
}

}  // namespace

void DefineIntegral(const Command& command) {
  const auto arguments = std::make_shared<IntegralArguments>();
  IntegralOptions& options = arguments->options;
  arguments->batch.AddOptionsTo(command, "images", "Files, or folders of them").Required();
  arguments->output.AddOptionsTo(command,
                                 "A folder or .npy file for the sums, with {} for each image's "
                                 "name; for rectangles, one .csv, .json or .npy file");
  // generated: flags IntegralOptions command region
  command.Add("--region", options.region,
              "Works as if the image were cropped to this, so tables have its size and rectangles "
              "count from its corner");
  // end generated

  const Command tables = command.AddGroup("Tables");
  tables.Add("--squared", arguments->squared_sum, "The same for the sums of squares");
  tables.Add("--tilted", arguments->tilted_sum, "The same for the tilted sums");
  // generated: flags IntegralOptions tables sum_type squared_type allow_wraparound
  tables.AddType(
      "--sum_type", options.sum_type,
      {ElementType::kInt32, ElementType::kInt64, ElementType::kFloat32, ElementType::kFloat64},
      "The type of the sums and the tilted sums. By default float64, but for uint8 int32 if 255 * "
      "width * height fits, and int64 if not");
  tables.AddType(
      "--squared_type", options.squared_type,
      {ElementType::kInt32, ElementType::kInt64, ElementType::kFloat32, ElementType::kFloat64},
      "The type of the squared sums. By default float64");
  tables.AddFlag("--allow_wraparound", options.allow_wraparound,
                 "Lets integer tables wrap, as OpenCV's do");
  // end generated

  const Command statistics = command.AddGroup("Sums, means and variances, instead of tables");
  const Option listed =
      statistics.Add("--rectangle", arguments->rectangles, "Of this rectangle; may be repeated");
  statistics
      .Add("--rectangles", arguments->rectangles_file,
           "Of each row of a text or .npy file: x, y, width, height")
      .Excludes({listed});
  // generated: flags IntegralOptions statistics statistics_type
  statistics.AddType("--statistics_type", options.statistics_type,
                     {ElementType::kFloat32, ElementType::kFloat64},
                     "The type of the rectangles' means and variances. By default float64");
  // end generated

  command.SetAction([arguments, tables](const Client& client) -> absl::Status {
    OCULA_ASSIGN_OR_RETURN(const InputFiles inputs, ListInputs(arguments->batch.inputs));
    if (arguments->rectangles.empty() && arguments->rectangles_file.empty())
      return RunTables(client, *arguments, inputs);
    if (tables.IsUsed()) return Invalid("the options of tables do not apply to rectangles");
    return RunRectangles(client, *arguments, inputs);
  });
}

}  // namespace ocula::cli
