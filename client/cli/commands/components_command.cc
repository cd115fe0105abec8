#include "client/cli/commands/batch.h"
#include "client/cli/commands/commands.h"
#include "client/cli/io/box_pictures.h"
#include "client/cli/io/file_table.h"
#include "client/cli/io/output_files.h"
#include "common/status.h"
#include "ocula/files.h"

namespace ocula::cli {
namespace {

struct ComponentsArguments {
  BatchArguments batch;
  ComponentOptions options;
  std::optional<double> threshold;
  Path image;
  TableOutput output;
  Path picture;
  Path labels;
  Path filtered;
};

// One channel, which is set where any colour is. Editors save masks in colour, with alpha.
Tensor AsMask(const Tensor& file, std::optional<double> threshold) {
  const int64_t channels = file.spec().channels();
  if (file.shape().size() < 2 ||
      (file.type() == ElementType::kUint8 && channels == 1 && !threshold))
    return file;
  const auto is_set = [threshold](double value) {
    return threshold ? value > *threshold : value != 0;
  };
  const bool has_alpha = channels == 2 || channels == 4;
  const std::vector<double> values = file.ToVector<double>();
  std::vector<uint8_t> mask(values.size() / channels);
  for (size_t i = 0; i < mask.size(); ++i) {
    const std::span pixel = std::span(values).subspan(i * channels, channels);
    mask[i] = (!has_alpha || pixel.back() != 0) &&
              std::ranges::any_of(pixel.first(channels - has_alpha), is_set);
  }
  return *Tensor::FromVector({file.shape()[0], file.shape()[1]}, mask);
}

Tensor BoxesIn(const Tensor& stats) {
  const std::vector<double> cells = stats.ToVector<double>();
  std::vector<int32_t> boxes;
  for (size_t row = 0; row < cells.size(); row += stats.spec().row_elements()) {
    for (const double side : std::span(cells).subspan(row + 1, 4))
      boxes.push_back(static_cast<int32_t>(side));
  }
  return *Tensor::FromVector({stats.spec().rows(), 4}, boxes);
}

absl::Status Run(const Client& client, const ComponentsArguments& arguments) {
  OCULA_ASSIGN_OR_RETURN(const InputFiles inputs, ListInputs(arguments.batch.inputs));
  FileClaims claims(inputs, {arguments.image});
  OCULA_RETURN_IF_ERROR(claims.Claim(arguments.output.path, "--output"));
  using Files = std::optional<OutputFiles>;
  const auto files_at = [&](const Path& path,
                            const std::vector<std::string>& kinds) -> absl::StatusOr<Files> {
    if (path.empty()) return Files();
    return OutputFiles::Make(path, kinds, inputs, claims);
  };
  OCULA_ASSIGN_OR_RETURN(const Files pictures, files_at(arguments.picture, {".png"}));
  OCULA_ASSIGN_OR_RETURN(const Files labels, files_at(arguments.labels, {".npy"}));
  OCULA_ASSIGN_OR_RETURN(const Files filtered, files_at(arguments.filtered, {".png", ".npy"}));
  ComponentOptions options = arguments.options;
  options.labels = labels.has_value();
  options.filtered = filtered.has_value();
  std::optional<Tensor> image;
  if (!arguments.image.empty()) {
    OCULA_ASSIGN_OR_RETURN(image, ReadTensorFile(arguments.image));
  }
  const std::vector<ResultColumn> columns = ComponentColumns(options.moments, image.has_value());
  OCULA_ASSIGN_OR_RETURN(FileTable table,
                         FileTable::Make(arguments.output, inputs, TableColumns(columns)));

  const auto process = [&](const InputFile& file,
                           const Tensor& mask) -> absl::StatusOr<FileOutcome> {
    OCULA_ASSIGN_OR_RETURN(const ComponentsResult found,
                           client.Components(AsMask(mask, arguments.threshold), options, image));
    if (pictures)
      OCULA_RETURN_IF_ERROR(
          pictures->Write(file, DrawBoxes(image.value_or(mask), BoxesIn(found.stats))));
    if (labels) OCULA_RETURN_IF_ERROR(labels->Write(file, found.labels));
    if (filtered) OCULA_RETURN_IF_ERROR(filtered->Write(file, found.filtered));
    const auto add_rows = [&file, &table, &columns, stats = found.stats] {
      table.AddRows(file, stats, columns);
      return absl::OkStatus();
    };
    return FileOutcome{found.report, add_rows};
  };
  return table.FinishAfter(ForEachFile(inputs, arguments.batch.jobs, process));
}

}  // namespace

void DefineComponents(const Command& command) {
  const auto arguments = std::make_shared<ComponentsArguments>();
  arguments->batch
      .AddOptionsTo(command, "masks", "Files, or folders of them. Any pixel but black counts")
      .Required();
  ComponentOptions& options = arguments->options;
  // generated: flags ComponentOptions command -labels -filtered -stats
  command.Add("--connectivity", options.connectivity,
              "With 8, pixels that touch at a corner are connected. 4 or 8");
  command.Add("--min_area", options.min_area,
              "Keeps only components of at least this area. At least 0, in pixels");
  command.Add("--max_area", options.max_area,
              "Keeps only components of at most this area. At least 1, in pixels");
  command.AddFlag("--clear_border", options.clear_border,
                  "Leaves out components that touch the image's border");
  command.AddFlag("--moments", options.moments, "Adds each one's angle and axes to the statistics");
  command.AddFlag("--background", options.background,
                  "Starts the statistics with a row for the pixels that are zero, as OpenCV does");
  // end generated
  command.Add("--threshold", arguments->threshold,
              "Only pixels above this count, as in a photograph or a JPEG mask");
  command.Add("--image", arguments->image,
              "A grey image, whose mean, least and greatest value under each are added");
  arguments->output.AddOptionsTo(command);
  command.Add("--picture", arguments->picture,
              "Draw the boxes in this folder or .png file, with {} for each mask's name");
  command.Add("--labels", arguments->labels, "The same for each pixel's label, as .npy");
  command.Add("--filtered", arguments->filtered, "The same for a mask of those that were kept");
  command.SetAction([arguments](const Client& client) { return Run(client, *arguments); });
}

}  // namespace ocula::cli
