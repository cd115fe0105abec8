#include "client/cli/commands/box_listing.h"
#include "client/cli/commands/commands.h"
#include "client/cli/options/detect.h"
#include "common/status.h"

namespace ocula::cli {
namespace {

struct DetectArguments {
  Path cascade;
  BatchArguments batch;
  BoxListing listing{.details = {{"neighbors", ElementType::kInt32}}};
  DetectOptions options;
};

absl::Status Run(const Client& client, const DetectArguments& arguments) {
  OCULA_ASSIGN_OR_RETURN(const Cascade cascade, Cascade::Load(arguments.cascade));
  OCULA_ASSIGN_OR_RETURN(const InputFiles inputs, ListInputs(arguments.batch.inputs));
  FileClaims claims(inputs, {arguments.cascade});
  const auto find = [&](const InputFile&, const Tensor& image) -> absl::StatusOr<FoundBoxes> {
    OCULA_ASSIGN_OR_RETURN(const DetectResult found,
                           client.Detect(image, cascade, arguments.options));
    return FoundBoxes{found.report, found.boxes, {found.neighbors}};
  };
  return ListBoxes(arguments.listing, inputs, claims, arguments.batch.jobs, find);
}

}  // namespace

void DefineDetect(const Command& command) {
  const auto arguments = std::make_shared<DetectArguments>();
  AddDetectOptions(command, arguments->cascade, arguments->options);
  arguments->batch.AddOptionsTo(command, "images", "Files, or folders of them").Required();
  arguments->listing.output.AddOptionsTo(command);
  command.Add("--picture", arguments->listing.picture,
              "Draw the boxes in this folder or .png file, with {} for each image's name");
  command.SetAction([arguments](const Client& client) { return Run(client, *arguments); });
}

}  // namespace ocula::cli
