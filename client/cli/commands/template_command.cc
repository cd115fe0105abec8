#include "client/cli/commands/box_listing.h"
#include "client/cli/commands/commands.h"
#include "client/cli/options/template.h"
#include "common/status.h"
#include "ocula/files.h"

namespace ocula::cli {
namespace {

using enum ElementType;

struct TemplateArguments {
  Path pattern;
  BatchArguments batch;
  Path mask;
  BoxListing listing{.details = {{"score", kFloat32}, {"fine_x", kFloat32}, {"fine_y", kFloat32}}};
  Path scores;
  TemplateOptions options;
  PeakOptions peaks;
};

// What is looked for, and so what every image's call shares.
struct Target {
  Input pattern;
  std::optional<Input> mask;
};

// In a type that the server takes. A mask's integers other than bytes are weights.
Tensor Comparable(const Tensor& picture) {
  return picture.type() == kUint8 ? picture
                                  : *Tensor::FromVector(picture.shape(), picture.ToVector<float>());
}

absl::StatusOr<TemplateResult> Search(const Client& client, const Target& target,
                                      const Tensor& image, TemplateOptions options,
                                      std::optional<PeakOptions> peaks) {
  options.peaks = std::move(peaks);
  return client.MatchTemplate(Comparable(image), target.pattern, options, target.mask);
}

absl::StatusOr<Target> ReadTarget(const TemplateArguments& arguments) {
  OCULA_ASSIGN_OR_RETURN(const Tensor pattern, ReadTensorFile(arguments.pattern));
  if (arguments.mask.empty()) return Target{Cached(Comparable(pattern))};
  OCULA_ASSIGN_OR_RETURN(const Tensor mask, ReadTensorFile(arguments.mask));
  return Target{Cached(Comparable(pattern)), Cached(Comparable(mask))};
}

absl::Status WriteMaps(const Client& client, const TemplateArguments& arguments,
                       const Target& target, const InputFiles& inputs, FileClaims& claims) {
  OCULA_ASSIGN_OR_RETURN(const OutputFiles maps,
                         OutputFiles::Make(arguments.scores, {".npy"}, inputs, claims));
  const auto process = [&](const InputFile& file,
                           const Tensor& image) -> absl::StatusOr<FileOutcome> {
    OCULA_ASSIGN_OR_RETURN(const TemplateResult result,
                           Search(client, target, image, arguments.options, std::nullopt));
    OCULA_RETURN_IF_ERROR(maps.Write(file, result.scores));
    return FileOutcome{result.report};
  };
  return ForEachFile(inputs, arguments.batch.jobs, process);
}

absl::Status ListPeaks(const Client& client, const TemplateArguments& arguments,
                       const Target& target, const InputFiles& inputs, FileClaims& claims) {
  const auto find = [&](const InputFile&, const Tensor& image) -> absl::StatusOr<FoundBoxes> {
    OCULA_ASSIGN_OR_RETURN(const TemplateResult peaks,
                           Search(client, target, image, arguments.options, arguments.peaks));
    return FoundBoxes{peaks.report, peaks.boxes, {peaks.scores, peaks.positions, peaks.poses}};
  };
  BoxListing listing = arguments.listing;
  if (!arguments.peaks.scales.empty() || !arguments.peaks.angles.empty()) {
    for (const char* name : {"center_x", "center_y", "scale", "angle"})
      listing.details.push_back({name, kFloat32});
  }
  return ListBoxes(listing, inputs, claims, arguments.batch.jobs, find);
}

}  // namespace

void DefineTemplate(const Command& command) {
  const auto arguments = std::make_shared<TemplateArguments>();
  command.Add("template", arguments->pattern, "What to look for, less any transparent pixels")
      .Required();
  arguments->batch.AddOptionsTo(command, "images", "Files, or folders of them").Required();
  AddTemplateOptions(command, arguments->options);
  command.Add("--mask", arguments->mask, "The template's pixels that count, or their weights");
  command.Add(
      "--scores", arguments->scores,
      "Instead of peaks, the score map: a folder or .npy file, with {} for each image's name");

  const Command peaks = command.AddGroup("Peaks");
  arguments->listing.output.AddOptionsTo(peaks);
  peaks.Add("--picture", arguments->listing.picture,
            "A folder or .png file for the image with its boxes, with {} for its name");
  AddPeakOptions(peaks, arguments->peaks);

  command.SetAction([arguments, peaks](const Client& client) -> absl::Status {
    const bool wants_maps = !arguments->scores.empty();
    if (wants_maps && peaks.IsUsed())
      return Invalid("the options of peaks do not apply to --scores");
    OCULA_ASSIGN_OR_RETURN(const InputFiles inputs, ListInputs(arguments->batch.inputs));
    OCULA_ASSIGN_OR_RETURN(const Target target, ReadTarget(*arguments));
    FileClaims claims(inputs, {arguments->pattern, arguments->mask});
    return (wants_maps ? WriteMaps : ListPeaks)(client, *arguments, target, inputs, claims);
  });
}

}  // namespace ocula::cli
