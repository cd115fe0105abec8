// `ocula verify`, `ocula register` and `ocula search`.
#include "client/cli/commands/batch.h"
#include "client/cli/commands/commands.h"
#include "client/cli/io/feature_pictures.h"
#include "client/cli/io/file_readers.h"
#include "client/cli/io/file_table.h"
#include "client/cli/io/input_reader.h"
#include "client/cli/io/matrix_cells.h"
#include "client/cli/io/output_files.h"
#include "client/cli/io/printing.h"
#include "client/cli/options/features.h"
#include "common/status.h"
#include "ocula/files.h"

namespace ocula::cli {
namespace {

struct ModelArguments {
  Path first;
  Path second;
  RegisterOptions options;
  TableOutput output;
  TableOutput matches;
  Path picture;
};

absl::Status WriteMatches(Table table, const VerifyResult& result) {
  const std::vector<float> points = result.points.ToVector<float>(),
                           others = result.other_points.ToVector<float>();
  const std::vector<int32_t> inliers = result.inliers.ToVector<int32_t>();
  for (size_t i = 0; i < inliers.size(); ++i)
    table.Add({points[2 * i], points[2 * i + 1], others[2 * i], others[2 * i + 1], inliers[i]});
  return table.Finish();
}

// Having no model is a failure, so that a script does not go on without one.
absl::Status WriteModel(const ModelArguments& arguments,
                        const std::function<absl::StatusOr<VerifyResult>()>& find) {
  using enum ElementType;
  FileClaims claims({}, {arguments.first, arguments.second});
  for (const auto& [path, flag] : {std::pair(&arguments.output.path, "--output"),
                                   std::pair(&arguments.matches.path, "--matches"),
                                   std::pair(&arguments.picture, "--picture")}) {
    OCULA_RETURN_IF_ERROR(claims.Claim(*path, flag));
  }
  OCULA_ASSIGN_OR_RETURN(
      Table model,
      Table::Make(arguments.output, WithMatrixColumns({{"matches", kInt32}, {"inliers", kInt32}})));
  OCULA_ASSIGN_OR_RETURN(Table matches, Table::Make(arguments.matches, {{"x", kFloat32},
                                                                        {"y", kFloat32},
                                                                        {"other_x", kFloat32},
                                                                        {"other_y", kFloat32},
                                                                        {"inlier", kInt32}}));
  OCULA_ASSIGN_OR_RETURN(const VerifyResult result, find());
  PrintReport(result.report);
  if (!arguments.matches.path.empty())
    OCULA_RETURN_IF_ERROR(WriteMatches(std::move(matches), result));
  if (!arguments.picture.empty()) {
    OCULA_ASSIGN_OR_RETURN(const Tensor image, ReadTensorFile(arguments.first));
    OCULA_ASSIGN_OR_RETURN(const Tensor other_image, ReadTensorFile(arguments.second));
    OCULA_RETURN_IF_ERROR(
        WriteTensorFile(arguments.picture, DrawMatches(image, other_image, result)));
  }
  const auto count = static_cast<int32_t>(result.inliers.spec().rows());
  if (!result.geometry.matrix)
    return absl::NotFoundError(absl::StrCat("no model fits the ", count, " matches"));
  model.Add(WithMatrixCells({count, result.geometry.inlier_count}, result.geometry.matrix));
  return model.Finish();
}

void AddModelOptions(const Command& command, ModelArguments& arguments) {
  arguments.output.AddOptionsTo(command,
                                "The model: a .csv, .json or .npy file; by default it is printed");
  command.Add("--matches", arguments.matches.path,
              "Such a file for each match's points, and whether it is an inlier");
  const Command group = command.AddGroup("Verification");
  AddModel(group, arguments.options.verify);
  AddVerifyOptions(group, arguments.options.verify);
}

struct SearchArguments {
  BatchArguments batch;
  std::string collection;
  SearchOptions options;
  TableOutput output;
};

absl::Status ListHits(const Client& client, const SearchArguments& arguments) {
  using enum ElementType;
  OCULA_ASSIGN_OR_RETURN(const InputFiles inputs, ListInputs(arguments.batch.inputs));
  OCULA_RETURN_IF_ERROR(FileClaims(inputs, {}).Claim(arguments.output.path, "--output"));
  OCULA_ASSIGN_OR_RETURN(
      FileTable table,
      FileTable::Make(
          arguments.output, inputs,
          WithMatrixColumns(
              {{"image", kInt32}, {"label"}, {"matches", kInt32}, {"inliers", kInt32}})));
  const Collection collection(client, arguments.collection);
  OCULA_RETURN_IF_ERROR(collection.Describe().status());
  const auto process = [&](const InputFile& file,
                           const Input& photo) -> absl::StatusOr<FileOutcome> {
    OCULA_ASSIGN_OR_RETURN(const SearchResult result, collection.Search(photo, arguments.options));
    return FileOutcome{result.report, [&table, &file, hits = result.hits] {
                         for (const auto& [image, label, matches, inliers, matrix] : hits)
                           table.Add(file,
                                     WithMatrixCells({image, label, matches, inliers}, matrix));
                         return absl::OkStatus();
                       }};
  };
  return table.FinishAfter(ForEachPhoto(inputs, arguments.batch.jobs, process));
}

}  // namespace

void DefineVerify(const Command& command) {
  const auto arguments = std::make_shared<ModelArguments>();
  command.Add("points", arguments->first, "A table or .npy file of x and y").Required();
  command.Add("other_points", arguments->second, "The same for the points that they match")
      .Required();
  AddModelOptions(command, *arguments);
  command.SetAction([arguments](const Client& client) {
    return WriteModel(*arguments, [&]() -> absl::StatusOr<VerifyResult> {
      OCULA_ASSIGN_OR_RETURN(const Tensor points, ReadPoints(arguments->first));
      OCULA_ASSIGN_OR_RETURN(const Tensor others, ReadPoints(arguments->second));
      OCULA_ASSIGN_OR_RETURN(VerifyResult result,
                             client.Verify(points, others, arguments->options.verify));
      result.points = points;
      result.other_points = others;
      return result;
    });
  });
}

void DefineRegister(const Command& command) {
  const auto arguments = std::make_shared<ModelArguments>();
  RegisterOptions& options = arguments->options;
  command.Add("image", arguments->first, "The image that the model maps from").Required();
  command.Add("other_image", arguments->second, "The one that it maps to").Required();
  command.Add("--picture", arguments->picture, "A .png file for the images with their matches");
  AddModelOptions(command, *arguments);
  const Command group = command.AddGroup("Features");
  // generated: flags RegisterOptions group ratio
  group.Add("--ratio", options.ratio, "For the ratio test of their matches. Above 0 and at most 1");
  // end generated
  AddFeatureMethod(group, options.features);
  AddFeatureOptions(group, options.features);
  command.SetAction([arguments](const Client& client) {
    return WriteModel(*arguments, [&]() -> absl::StatusOr<VerifyResult> {
      OCULA_ASSIGN_OR_RETURN(const Input image, ReadPhoto({arguments->first}));
      OCULA_ASSIGN_OR_RETURN(const Input other_image, ReadPhoto({arguments->second}));
      return client.Register(image, other_image, arguments->options);
    });
  });
}

void DefineSearch(const Command& command) {
  const auto arguments = std::make_shared<SearchArguments>();
  SearchOptions& options = arguments->options;
  arguments->batch.AddOptionsTo(command, "queries", "Images, or folders of them").Required();
  command
      .Add("-c,--collection", arguments->collection, "A collection that was made with --features")
      .Required();
  arguments->output.AddOptionsTo(command);
  // generated: flags SearchOptions command -norm -verify
  command.Add("--top", options.top, "The most images to return. From 1 to 65536");
  command.Add("--candidates", options.candidates,
              "How many images to verify, or `top` if that is more. From 1 to 65536");
  command.Add("--max_features", options.max_features,
              "How many of a query image's features to use. From 1 to 1000000");
  command.Add("--ratio", options.ratio,
              "For the ratio test, which applies within each image. Above 0 and at most 1");
  // end generated
  const Command group = command.AddGroup("Verification");
  AddModel(group, options.verify);
  AddVerifyOptions(group, options.verify);
  command.SetAction([arguments](const Client& client) { return ListHits(client, *arguments); });
}

}  // namespace ocula::cli
