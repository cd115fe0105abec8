#include <map>

#include "client/cli/commands/commands.h"
#include "client/cli/io/file_readers.h"
#include "client/cli/io/matrix_cells.h"
#include "client/cli/io/output_files.h"
#include "client/cli/io/table.h"
#include "client/cli/options/features.h"
#include "client/cli/options/match.h"
#include "common/status.h"

namespace ocula::cli {
namespace {

using enum ElementType;

struct PairsArguments {
  std::string name;
  Path pairs_file;
  MatchPairsOptions options;
  std::optional<GeometricModel> model;
  VerifyOptions verify;
  TableOutput output;
};

bool ParsePair(absl::string_view text, std::optional<std::vector<ImagePair>>& pairs) {
  const std::vector<int> images = ParseNumbers<int>(text);
  if (images.size() != 2) return false;
  (pairs ? *pairs : pairs.emplace()).push_back({images[0], images[1]});
  return true;
}

// Each image's index by its label. A label that several have has none.
absl::StatusOr<std::map<std::string, std::optional<double>>> IndicesByLabel(
    const Collection& collection) {
  OCULA_ASSIGN_OR_RETURN(const std::vector<ImageInfo> images, collection.Images());
  std::map<std::string, std::optional<double>> indices;
  for (const ImageInfo& image : images) {
    if (const auto [place, is_new] = indices.emplace(image.label, image.image); !is_new)
      place->second.reset();
  }
  indices.erase("");
  return indices;
}

absl::StatusOr<std::vector<ImagePair>> ReadPairs(const Path& path, const Collection& collection) {
  OCULA_ASSIGN_OR_RETURN(const auto indices, IndicesByLabel(collection));
  TableForm form = PairForm();
  form.look_up = [&indices](const std::string& label) {
    const auto found = indices.find(label);
    return found != indices.end() ? found->second : std::nullopt;
  };
  OCULA_ASSIGN_OR_RETURN(const std::vector<double> images, ReadRows(path, form));
  std::vector<ImagePair> pairs(images.size() / 2);
  for (size_t i = 0; i < pairs.size(); ++i)
    pairs[i] = {static_cast<int>(images[2 * i]), static_cast<int>(images[2 * i + 1])};
  return pairs;
}

std::vector<Table::Column> ColumnsFor(const MatchPairsOptions& options) {
  std::vector<Table::Column> columns = {
      {"position", kInt64}, {"query_image", kInt32}, {"train_image", kInt32}};
  if (options.counts_only) {
    columns.push_back({"matches", kInt32});
  } else {
    columns.insert(columns.end(), {{"query", kInt32}, {"train", kInt32}, {"distance", kFloat32}});
  }
  if (!options.verify) return columns;
  columns.push_back({options.counts_only ? "inliers" : "inlier", kInt32});
  return options.counts_only ? WithMatrixColumns(columns) : columns;
}

void AddPair(const PairMatches& pair, const MatchPairsOptions& options, Table& table) {
  std::vector<Table::Cell> row = {pair.position, pair.images.query_image, pair.images.train_image};
  const size_t shared = row.size();
  for (size_t i = 0; i < pair.matches.size(); row.resize(shared), ++i) {
    row.insert(row.end(), {pair.matches[i].query, pair.matches[i].train, pair.matches[i].distance});
    if (options.verify) row.emplace_back(int32_t{pair.inliers.at(i)});
    table.Add(row);
  }
  if (!options.counts_only) return;
  row.emplace_back(pair.match_count);
  if (options.verify) row.emplace_back(pair.geometry.inlier_count);
  table.Add(options.verify ? WithMatrixCells(row, pair.geometry.matrix) : row);
}

absl::Status ReceivePairs(PairStream& stream, const MatchPairsOptions& options, Table& table) {
  while (true) {
    OCULA_ASSIGN_OR_RETURN(const std::optional<PairMatches> pair, stream.Next());
    if (!pair) return absl::OkStatus();
    AddPair(*pair, options, table);
    if (table.rows() > 0) table.Flush();
  }
}

absl::Status Run(const Client& client, const PairsArguments& arguments) {
  const Path& output = arguments.output.path;
  MatchPairsOptions options = arguments.options;
  if (arguments.model) {
    options.verify = arguments.verify;
    options.verify->model = *arguments.model;
  } else if (arguments.verify != VerifyOptions{}) {
    return Invalid("the options of verification need --verify");
  }
  if (std::error_code error; options.start > 0 && std::filesystem::is_regular_file(output, error)) {
    return Invalid(output.string(), " may hold the pairs before --start; name a new file");
  }
  OCULA_RETURN_IF_ERROR(FileClaims({}, {arguments.pairs_file}).Claim(output, "--output"));
  OCULA_ASSIGN_OR_RETURN(Table table, Table::Make(arguments.output, ColumnsFor(options)));
  const Collection collection(client, arguments.name);
  if (!arguments.pairs_file.empty()) {
    OCULA_ASSIGN_OR_RETURN(options.pairs, ReadPairs(arguments.pairs_file, collection));
  }
  PairStream stream = collection.MatchPairs(options);
  absl::Status status = ReceivePairs(stream, options, table);
  if (!status.ok() && stream.position() == options.start) return status;
  OCULA_RETURN_IF_ERROR(table.Finish());  // What was computed is kept even after a failure.
  return Prefixed(absl::StrCat("stopped early; resume with --start=", stream.position(), ": "),
                  status);
}

}  // namespace

void DefineCollectionPairs(const Command& command) {
  const auto arguments = std::make_shared<PairsArguments>();
  MatchPairsOptions& options = arguments->options;
  command.Add("name", arguments->name, "The collection").Required();
  const Option listed = command.AddRepeated(
      "--pair", "QUERY,TRAIN",
      [&options](const std::string& text) { return ParsePair(text, options.pairs); },
      "Two images' indices; by default, every two");
  command
      .Add("--pairs", arguments->pairs_file,
           "A table or .npy file with two images' indices or labels in each row")
      .Excludes({listed});
  command.Add("--min_matches", options.min_matches, "Leave out pairs that have fewer");
  command.Add("--start", options.start, "The position to resume from");
  arguments->output.AddOptionsTo(command);
  AddMatchOptions(command.AddGroup("Matches"), options.match);
  command.AddFlag("--counts_only", options.counts_only,
                  "A row for each pair, with any model, instead of one for each match");
  const Command verification = command.AddGroup("Verification");
  verification.AddChoice<GeometricModel>("--verify", arguments->model,
                                         {"similarity", "affine", "homography", "fundamental"},
                                         "The model to verify each pair's matches by");
  AddVerifyOptions(verification, arguments->verify);
  command.SetAction([arguments](const Client& client) { return Run(client, *arguments); });
}

}  // namespace ocula::cli
