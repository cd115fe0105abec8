#include "client/cli/commands.h"
#include "client/cli/printing.h"
#include "common/status.h"
#include "ocula/files.h"

namespace ocula::cli {
namespace {

struct Arguments {
  Path image;
  Path sum;
  Path squared_sum;
  IntegralOptions options;
};

absl::Status CheckTableName(const Path& path) {
  if (path.empty() || HasExtension(path, ".npy")) return absl::OkStatus();
  return Invalid("cannot write ", path.string(), ": a table's name must end in .npy");
}

absl::Status Run(const Client& client, const Arguments& arguments) {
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

}  // namespace

void DefineIntegral(const Command& command) {
  const auto arguments = std::make_shared<Arguments>();
  IntegralOptions& options = arguments->options;
  command.Add("image", arguments->image, "The image").Required();
  command.Add("-o,--output", arguments->sum, "A .npy file for the sums");
  command.Add("--squared", arguments->squared_sum, "A .npy file for the sums of squares");
  const std::vector types = {ElementType::kInt32, ElementType::kInt64, ElementType::kFloat32,
                             ElementType::kFloat64};
  command.AddType("--sum_type", options.sum_type, types, "By default, one that cannot overflow");
  command.AddType("--squared_type", options.squared_type, types, "float64 by default");
  command.AddFlag("--allow_wraparound", options.allow_wraparound, "Let integer tables overflow");
  command.SetAction([arguments](const Client& client) { return Run(client, *arguments); });
}

}  // namespace ocula::cli
