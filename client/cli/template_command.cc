#include <cmath>

#include "client/cli/box_listing.h"
#include "client/cli/commands.h"
#include "client/cli/template_options.h"
#include "common/status.h"
#include "ocula/files.h"

namespace ocula::cli {
namespace {

using enum ElementType;

struct Arguments {
  Path pattern;
  BatchArguments batch;
  Path mask;
  BoxListing listing{.details = {{"score", kFloat32}, {"fine_x", kFloat32}, {"fine_y", kFloat32}}};
  Path scores;
  TemplateMethod method = TemplateMethod::kCcoeffNormed;
  PeakOptions peaks;
};

// What is looked for, and so what every image's call shares.
struct Target {
  Tensor pattern;
  std::optional<Tensor> mask;
};

bool HasAlpha(const Path& path, const Tensor& picture) {
  return picture.spec().channels() == 4 && !HasExtension(path, ".npy");
}

template <typename T>
Tensor ChannelsAs(const Tensor& picture, int64_t first, int64_t count) {
  const TensorSpec& spec = picture.spec();
  const std::vector<T> all = picture.ToVector<T>();
  std::vector<T> chosen;
  for (int64_t at = first; at < std::ssize(all); at += spec.channels()) {
    for (int64_t channel = 0; channel < count; ++channel) chosen.push_back(all[at + channel]);
  }
  return *Tensor::FromVector({spec.rows(), spec.columns(), count}, std::move(chosen));
}

// Without its alpha, and in a type that the server takes.
Tensor Comparable(const Path& path, const Tensor& picture) {
  if (picture.shape().size() > 3) return picture;
  const int64_t channels = HasAlpha(path, picture) ? 3 : picture.spec().channels();
  if (picture.type() != kUint8) return ChannelsAs<float>(picture, 0, channels);
  return HasAlpha(path, picture) ? ChannelsAs<uint8_t>(picture, 0, channels) : picture;
}

// Of a comparable picture, which is left as it is unless it is BGR.
Tensor Grey(const Tensor& picture) {
  if (picture.shape().size() != 3 || picture.spec().channels() != 3) return picture;
  const std::vector<float> bgr = picture.ToVector<float>();
  std::vector<float> grey(bgr.size() / 3);
  for (size_t i = 0; i < grey.size(); ++i) {
    grey[i] = 0.114F * bgr[3 * i] + 0.587F * bgr[3 * i + 1] + 0.299F * bgr[3 * i + 2];
    if (picture.type() == kUint8) grey[i] = std::round(grey[i]);
  }
  const Tensor floats =
      *Tensor::FromVector({picture.spec().rows(), picture.spec().columns()}, std::move(grey));
  return picture.type() == kUint8 ? ChannelsAs<uint8_t>(floats, 0, 1) : floats;
}

// A folder may mix grey and colour files, so a pair that differ is compared in grey.
absl::StatusOr<TemplateResult> Search(const Client& client, Target target, const InputFile& file,
                                      const Tensor& picture, const TemplateOptions& options) {
  Tensor image = Comparable(file.path, picture);
  if (image.spec().channels() == 1 || target.pattern.spec().channels() == 1) {
    image = Grey(image);
    target.pattern = Grey(target.pattern);
    if (target.mask) target.mask = Grey(*target.mask);
  }
  return client.MatchTemplate(image, target.pattern, options, target.mask);
}

absl::StatusOr<Target> ReadTarget(const Arguments& arguments) {
  OCULA_ASSIGN_OR_RETURN(const Tensor pattern, ReadTensorFile(arguments.pattern));
  Target target{Comparable(arguments.pattern, pattern)};
  if (!arguments.mask.empty()) {
    OCULA_ASSIGN_OR_RETURN(const Tensor mask, ReadTensorFile(arguments.mask));
    target.mask = Comparable(arguments.mask, mask);
  } else if (HasAlpha(arguments.pattern, pattern)) {
    const std::vector<float> alpha = ChannelsAs<float>(pattern, 3, 1).ToVector<float>();
    std::vector<uint8_t> shows(alpha.size());
    std::ranges::transform(alpha, shows.begin(), [](float value) { return value > 0; });
    if (std::ranges::count(shows, 0) > 0) {
      target.mask = *Tensor::FromVector({pattern.shape()[0], pattern.shape()[1]}, std::move(shows));
    }
  }
  return target;
}

absl::Status WriteMaps(const Client& client, const Arguments& arguments, const Target& target,
                       const InputFiles& inputs, FileClaims& claims) {
  OCULA_ASSIGN_OR_RETURN(const OutputFiles maps,
                         OutputFiles::Make(arguments.scores, {".npy"}, inputs, claims));
  const auto process = [&](const InputFile& file,
                           const Tensor& image) -> absl::StatusOr<FileOutcome> {
    OCULA_ASSIGN_OR_RETURN(const TemplateResult result,
                           Search(client, target, file, image, {arguments.method}));
    OCULA_RETURN_IF_ERROR(maps.Write(file, result.scores));
    return FileOutcome{result.report};
  };
  return ForEachFile(inputs, arguments.batch.jobs, process);
}

absl::Status ListPeaks(const Client& client, const Arguments& arguments, const Target& target,
                       const InputFiles& inputs, FileClaims& claims) {
  const auto find = [&](const InputFile& file, const Tensor& image) -> absl::StatusOr<FoundBoxes> {
    OCULA_ASSIGN_OR_RETURN(const TemplateResult peaks, Search(client, target, file, image,
                                                              {arguments.method, arguments.peaks}));
    return FoundBoxes{peaks.report, peaks.boxes, {peaks.scores, peaks.positions}};
  };
  return ListBoxes(arguments.listing, inputs, claims, arguments.batch.jobs, find);
}

}  // namespace

void DefineTemplate(const Command& command) {
  const auto arguments = std::make_shared<Arguments>();
  command.Add("template", arguments->pattern, "What to look for, less any transparent pixels")
      .Required();
  arguments->batch.AddOptionsTo(command, "images", "Files, or folders of them").Required();
  AddTemplateMethod(command, arguments->method);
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
