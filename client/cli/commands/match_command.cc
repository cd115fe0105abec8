#include <map>

#include "client/cli/commands/commands.h"
#include "client/cli/io/file_readers.h"
#include "client/cli/io/output_files.h"
#include "client/cli/io/printing.h"
#include "client/cli/io/table.h"
#include "client/cli/options/match.h"
#include "common/status.h"
#include "ocula/files.h"

namespace ocula::cli {
namespace {

using enum ElementType;

struct MatchArguments {
  Path query;
  std::vector<Path> train;
  std::optional<std::string> collection;
  MatchOptions options;
  MatchFilter filter;
  std::map<int, Path> masks;
  std::optional<int> top_images;
  bool distance_matrix = false;
  TableOutput output;
};

// "3,10:20,50:" is image 3, images 10 to 19, and all from 50 on.
bool ParseRanges(absl::string_view text, std::vector<ImageRange>& ranges) {
  constexpr ImageRange kAll;
  for (const absl::string_view part : absl::StrSplit(text, ',')) {
    const std::vector<absl::string_view> ends = absl::StrSplit(part, ':');
    const auto first = ends.front().empty() ? kAll.first : Notation<int>::Parse(ends.front());
    const auto end = ends.back().empty() ? kAll.end : Notation<int>::Parse(ends.back());
    if (part.empty() || ends.size() > 2 || !first || !end || *first == kAll.end) return false;
    ranges.push_back({*first, ends.size() == 1 ? *first + 1 : *end});
  }
  return true;
}

// "4=mask.npy", or only the file: the first mask is for image 0, and so on.
bool ParseMask(const std::string& text, std::map<int, Path>& masks) {
  const size_t equals = text.find('=');
  const std::optional<int> image =
      equals == std::string::npos ? std::nullopt : Notation<int>::Parse(text.substr(0, equals));
  return image ? masks.emplace(*image, text.substr(equals + 1)).second
               : masks.emplace(masks.size(), text).second;
}

struct Inputs {
  Tensor query;
  TrainSet train;
  MatchFilter filter;
};

absl::StatusOr<Inputs> ReadInputs(const Client& client, const MatchArguments& arguments) {
  const Norm norm = arguments.options.norm;
  const bool counts_bits = norm == Norm::kHamming || norm == Norm::kHamming2;
  OCULA_ASSIGN_OR_RETURN(const Tensor query, ReadDescriptors(arguments.query, counts_bits));
  MatchFilter filter = arguments.filter;
  for (const auto& [image, path] : arguments.masks) {
    OCULA_ASSIGN_OR_RETURN(filter.masks[image], ReadMask(path));
  }
  if (arguments.collection) return Inputs{query, Collection(client, *arguments.collection), filter};
  std::vector<Tensor> train;
  for (const Path& path : arguments.train) {
    OCULA_ASSIGN_OR_RETURN(train.emplace_back(), ReadDescriptors(path, counts_bits));
  }
  return Inputs{query, train, filter};
}

// In .npy, this is the structured array that the Python client returns.
absl::StatusOr<Table> MakeMatchTable(const TableOutput& output) {
  return Table::Make(
      output, {{"query", kInt32}, {"image", kInt32}, {"train", kInt32}, {"distance", kFloat32}});
}

absl::Status RunMatches(const Client& client, const MatchArguments& arguments) {
  OCULA_ASSIGN_OR_RETURN(Table table, MakeMatchTable(arguments.output));
  OCULA_ASSIGN_OR_RETURN(const Inputs in, ReadInputs(client, arguments));
  OCULA_ASSIGN_OR_RETURN(const MatchResult result,
                         client.Match(in.query, in.train, arguments.options, in.filter));
  PrintReport(result.report);
  for (const auto& [query, image, train, distance] : result.matches) {
    table.Add({query, image, train, distance});
  }
  return table.Finish();
}

absl::Status RunTopImages(const Client& client, const MatchArguments& arguments, int count) {
  OCULA_ASSIGN_OR_RETURN(
      Table table,
      Table::Make(arguments.output, {{"image", kInt32}, {"matches", kInt64}, {"label"}}));
  OCULA_ASSIGN_OR_RETURN(const Inputs in, ReadInputs(client, arguments));
  OCULA_ASSIGN_OR_RETURN(const TopImagesResult result,
                         client.TopImages(in.query, in.train, count, arguments.options, in.filter));
  PrintReport(result.report);
  for (const auto& [image, matches, label] : result.images) {
    table.Add({image, matches, arguments.collection ? label : arguments.train.at(image).string()});
  }
  return table.Finish();
}

absl::Status RunDistanceMatrix(const Client& client, const MatchArguments& arguments) {
  const Norm norm = arguments.options.norm;
  if (arguments.options != MatchOptions{.norm = norm}) {
    return Invalid("--distance_matrix takes no -k, --radius, --ratio or --cross_check");
  }
  OCULA_ASSIGN_OR_RETURN(Table table, MakeMatchTable(arguments.output));
  OCULA_ASSIGN_OR_RETURN(const Inputs in, ReadInputs(client, arguments));
  OCULA_ASSIGN_OR_RETURN(const DistanceMatrixResult result,
                         client.DistanceMatrix(in.query, in.train, norm, in.filter));
  PrintReport(result.report);
  if (table.format() == TableFormat::kNpy)
    return WriteTensorFile(arguments.output.path, result.distances);

  const std::vector<float> distances = result.distances.ToVector<float>();
  const std::vector<int32_t> images = result.images.ToVector<int32_t>();
  int32_t row = 0;
  for (size_t cell = 0; cell < distances.size(); ++cell) {
    const size_t column = cell % images.size();
    row = column > 0 && images[column] == images[column - 1] ? row + 1 : 0;
    table.Add({static_cast<int32_t>(cell / images.size()), images[column], row, distances[cell]});
  }
  return table.Finish();
}

// Puts their files in place of any folders of train files, and sees that no input is replaced.
absl::Status SettleFiles(MatchArguments& arguments) {
  InputFiles train;
  if (!arguments.collection) {
    if (arguments.train.empty()) return Invalid("give train files, or --collection");
    OCULA_ASSIGN_OR_RETURN(train, ListInputs(arguments.train, FileKind::kDescriptors));
    arguments.train.clear();
    for (const InputFile& file : train.files) arguments.train.push_back(file.path);
  }
  std::vector<Path> others = {arguments.query};
  for (const auto& [image, path] : arguments.masks) others.push_back(path);
  return FileClaims(train, others).Claim(arguments.output.path, "--output");
}

absl::Status Run(const Client& client, MatchArguments& arguments) {
  OCULA_RETURN_IF_ERROR(SettleFiles(arguments));
  if (arguments.top_images) return RunTopImages(client, arguments, *arguments.top_images);
  if (arguments.distance_matrix) return RunDistanceMatrix(client, arguments);
  return RunMatches(client, arguments);
}

void AddFilterOptions(const Command& group, MatchArguments& arguments) {
  const auto add_ranges = [&](const char* name, std::vector<ImageRange>& ranges, const char* help) {
    const auto read = [&ranges](const std::string& text) { return ParseRanges(text, ranges); };
    group.AddRepeated(name, "IMAGE|FIRST:END,...", read, help);
  };
  add_ranges("--include", arguments.filter.include, "Search only these images; END is left out");
  add_ranges("--exclude", arguments.filter.exclude, "Do not search these");
  group.AddRepeated(
      "--mask", "[IMAGE=]PATH, once for an image",
      [&arguments](const std::string& text) { return ParseMask(text, arguments.masks); },
      "A [queries, rows] file whose non-zero cells may match; for images 0, 1, ... by default");
}

}  // namespace

void DefineMatch(const Command& command) {
  const auto arguments = std::make_shared<MatchArguments>();
  command.Add("query", arguments->query, "A .npy, .npz, .fvecs or .bvecs file of descriptors")
      .Required();
  const Option train = command.Add("train", arguments->train,
                                   "Such a file for each train image, or folders of them");
  command.Add("-c,--collection", arguments->collection, "A collection to search instead")
      .Excludes({train});
  arguments->output.AddOptionsTo(command);
  const Command matches = command.AddGroup("Matches (--radius alone finds every row within it)");
  AddMatchOptions(matches, arguments->options);
  matches.AddFlag("--ratio_across_images", arguments->options.ratio_across_images,
                  "Take the ratio's next row from another image");
  AddFilterOptions(command.AddGroup("Filters"), *arguments);
  const Command instead = command.AddGroup("Instead of matches");
  const Option top = instead.Add("--top_images", arguments->top_images,
                                 "This many images: those with the most matches");
  instead
      .AddFlag("--distance_matrix", arguments->distance_matrix,
               "Every distance; a matrix in .npy, and otherwise a row each")
      .Excludes({top});
  command.SetAction([arguments](const Client& client) { return Run(client, *arguments); });
}

}  // namespace ocula::cli
