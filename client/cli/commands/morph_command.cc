#include "client/cli/commands/batch.h"
#include "client/cli/commands/commands.h"
#include "client/cli/io/output_files.h"
#include "client/cli/options/morph.h"
#include "common/status.h"

namespace ocula::cli {
namespace {

struct MorphCommandArguments {
  BatchArguments batch;
  Path output;
  MorphArguments morph;
};

absl::Status Run(const Client& client, const MorphCommandArguments& arguments) {
  OCULA_ASSIGN_OR_RETURN(const InputFiles inputs, ListInputs(arguments.batch.inputs));
  FileClaims claims(inputs, {arguments.morph.element});
  OCULA_ASSIGN_OR_RETURN(
      const OutputFiles outputs,
      OutputFiles::Make(arguments.output, {".png", ".npy", ".flo"}, inputs, claims));
  OCULA_ASSIGN_OR_RETURN(const MorphologyOptions options, ReadMorphOptions(arguments.morph));
  const auto process = [&](const InputFile& file,
                           const Tensor& image) -> absl::StatusOr<FileOutcome> {
    OCULA_ASSIGN_OR_RETURN(const MorphologyResult result, client.Morphology(image, options));
    OCULA_RETURN_IF_ERROR(outputs.Write(file, result.image));
    return FileOutcome{result.report};
  };
  return ForEachFile(inputs, arguments.batch.jobs, process);
}

}  // namespace

void DefineMorph(const Command& command) {
  const auto arguments = std::make_shared<MorphCommandArguments>();
  AddMorphOptions(command, arguments->morph);
  arguments->batch.AddOptionsTo(command, "images", "Files, or folders of them").Required();
  command
      .Add("-o,--output", arguments->output,
           "A folder, or a .png or .npy file, with {} for each image's name")
      .Required();
  command.SetAction([arguments](const Client& client) { return Run(client, *arguments); });
}

}  // namespace ocula::cli
