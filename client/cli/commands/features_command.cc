#include "client/cli/commands/batch.h"
#include "client/cli/commands/commands.h"
#include "client/cli/io/feature_pictures.h"
#include "client/cli/io/file_readers.h"
#include "client/cli/io/file_table.h"
#include "client/cli/io/input_reader.h"
#include "client/cli/io/output_files.h"
#include "client/cli/options/features.h"
#include "common/status.h"

namespace ocula::cli {
namespace {

struct FeaturesArguments {
  BatchArguments batch;
  FeatureOptions options;
  Path mask;
  TableOutput output;
  Path descriptors;
  Path picture;
};

absl::StatusOr<std::optional<OutputFiles>> FilesIfWanted(const Path& path, const char* extension,
                                                         const InputFiles& inputs,
                                                         FileClaims& claims) {
  if (path.empty()) return std::nullopt;
  return OutputFiles::Make(path, {extension}, inputs, claims);
}

void AddKeypoints(FileTable& table, const InputFile& file, const Tensor& keypoints) {
  const std::vector<float> values = keypoints.ToVector<float>();
  for (auto row = values.begin(); row != values.end(); row += kKeypointColumns)
    table.Add(file, {row[0], row[1], row[2], row[3], row[4], static_cast<int32_t>(row[5])});
}

absl::Status ListFeatures(const Client& client, const FeaturesArguments& arguments) {
  OCULA_ASSIGN_OR_RETURN(const InputFiles inputs, ListInputs(arguments.batch.inputs));
  FileClaims claims(inputs, {arguments.mask});
  OCULA_RETURN_IF_ERROR(claims.Claim(arguments.output.path, "--output"));
  OCULA_ASSIGN_OR_RETURN(const auto descriptors,
                         FilesIfWanted(arguments.descriptors, ".npy", inputs, claims));
  OCULA_ASSIGN_OR_RETURN(const auto pictures,
                         FilesIfWanted(arguments.picture, ".png", inputs, claims));
  std::vector<Table::Column> columns;
  for (const char* name : {"x", "y", "size", "angle", "response"})
    columns.push_back({name, ElementType::kFloat32});
  columns.push_back({"octave", ElementType::kInt32});
  OCULA_ASSIGN_OR_RETURN(FileTable table, FileTable::Make(arguments.output, inputs, columns));
  std::optional<Input> mask;
  if (!arguments.mask.empty()) {
    OCULA_ASSIGN_OR_RETURN(mask, ReadMask(arguments.mask));
  }

  const auto process = [&](const InputFile& file,
                           const Input& photo) -> absl::StatusOr<FileOutcome> {
    OCULA_ASSIGN_OR_RETURN(const FeaturesResult found,
                           client.FindFeatures(photo, arguments.options, mask));
    const Tensor& keypoints = found.features.keypoints;
    if (descriptors) OCULA_RETURN_IF_ERROR(descriptors->Write(file, found.features.descriptors));
    if (pictures) {
      OCULA_ASSIGN_OR_RETURN(const Tensor image, InputReader().Read(file));
      OCULA_RETURN_IF_ERROR(pictures->Write(file, DrawKeypoints(image, keypoints)));
    }
    return FileOutcome{found.report, [&table, &file, keypoints] {
                         AddKeypoints(table, file, keypoints);
                         return absl::OkStatus();
                       }};
  };
  return table.FinishAfter(ForEachPhoto(inputs, arguments.batch.jobs, process));
}

}  // namespace

void DefineFeatures(const Command& command) {
  const auto arguments = std::make_shared<FeaturesArguments>();
  arguments->batch.AddOptionsTo(command, "images", "Files, or folders of them").Required();
  arguments->output.AddOptionsTo(
      command, "The keypoints: a .csv, .json or .npy file; by default they are printed");
  command.Add("--descriptors", arguments->descriptors,
              "A folder or .npy file for the descriptors, with {} for each image's name");
  command.Add("--picture", arguments->picture,
              "A folder or .png file for the image with its keypoints, with {} for its name");
  command.Add("--mask", arguments->mask, "An image that is black where no keypoint may lie");
  const Command group = command.AddGroup("Features");
  AddFeatureMethod(group, arguments->options);
  AddFeatureOptions(group, arguments->options);
  command.SetAction([arguments](const Client& client) { return ListFeatures(client, *arguments); });
}

}  // namespace ocula::cli
