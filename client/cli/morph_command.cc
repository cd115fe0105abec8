#include "client/cli/commands.h"
#include "client/cli/morph_options.h"
#include "client/cli/printing.h"
#include "common/status.h"
#include "ocula/files.h"

namespace ocula::cli {
namespace {

struct Arguments {
  Path image;
  Path output;
  MorphArguments morph;
};

absl::Status Run(const Client& client, const Arguments& arguments) {
  OCULA_RETURN_IF_ERROR(CheckTensorFileName(arguments.output));
  OCULA_ASSIGN_OR_RETURN(const MorphologyOptions options, ReadMorphOptions(arguments.morph));
  OCULA_ASSIGN_OR_RETURN(const Tensor image, ReadTensorFile(arguments.image));
  OCULA_ASSIGN_OR_RETURN(const MorphologyResult result, client.Morphology(image, options));
  PrintReport(result.report);
  return WriteTensorFile(arguments.output, result.image);
}

}  // namespace

void DefineMorph(const Command& command) {
  const auto arguments = std::make_shared<Arguments>();
  AddMorphOptions(command, arguments->morph);
  command.Add("image", arguments->image, "The image").Required();
  command.Add("-o,--output", arguments->output, "A .png or .npy file").Required();
  command.SetAction([arguments](const Client& client) { return Run(client, *arguments); });
}

}  // namespace ocula::cli
