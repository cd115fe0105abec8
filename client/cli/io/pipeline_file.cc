#include "client/cli/io/pipeline_file.h"

#include "absl/strings/str_join.h"
#include "client/cli/io/file_readers.h"
#include "common/file_io.h"
#include "common/status.h"
#include "ocula/files.h"

namespace ocula::cli {
namespace {

absl::StatusOr<Tensor> ReadConstant(const Path& path) {
  const bool is_text =
      HasExtension(path, ".csv") || HasExtension(path, ".tsv") || HasExtension(path, ".txt");
  if (!is_text) return ReadTensorFile(path);
  // Whichever step takes the table refuses the wrong kind.
  absl::StatusOr<Tensor> rectangles = ReadRectangles(path);
  if (rectangles.ok()) return rectangles;
  absl::StatusOr<Tensor> points = ReadPoints(path);
  return points.ok() ? points : rectangles;
}

}  // namespace

std::optional<std::pair<std::string, Path>> SplitNamed(const std::string& argument,
                                                       const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (argument.starts_with(name + "=")) return std::pair(name, argument.substr(name.size() + 1));
  }
  return std::nullopt;
}

absl::StatusOr<PipelineFile> ReadPipelineFile(const Path& file,
                                              const std::vector<Path>& arguments) {
  std::vector<Path> files_read = {file};
  const auto read = [&](const Path& path) { return ReadConstant(files_read.emplace_back(path)); };
  const auto read_beside = [&](const std::string& path) { return read(file.parent_path() / path); };
  OCULA_ASSIGN_OR_RETURN(const std::string json, ReadFile(file));
  OCULA_ASSIGN_OR_RETURN(Pipeline pipeline,
                         Prefixed(file.string() + ": ", Pipeline::FromJson(json, read_beside)));

  const std::vector<std::string> names = pipeline.inputs();
  std::vector<Path> inputs;
  for (const Path& argument : arguments) {
    if (const auto named = SplitNamed(argument, names)) {
      OCULA_ASSIGN_OR_RETURN(Tensor constant, read(named->second));
      pipeline.AddConstant(named->first, std::move(constant));
    } else {
      inputs.push_back(argument);
    }
  }
  const std::vector<std::string>& left = pipeline.inputs();
  if (left.size() > 1) {
    return Invalid("nothing defines ", absl::StrJoin(left, ", "),
                   "; give all but one of them as NAME=FILE, or correct their names");
  }
  if (left.empty() && !inputs.empty())
    return Invalid("the pipeline has no input left for ", inputs[0].string());
  return PipelineFile{std::move(pipeline), std::move(inputs), std::move(files_read)};
}

}  // namespace ocula::cli
