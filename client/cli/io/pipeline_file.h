#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/cli/io/input_files.h"
#include "ocula/pipeline.h"

namespace ocula::cli {

// "NAME=PATH" as a pair, if NAME is one of `names`.
std::optional<std::pair<std::string, Path>> SplitNamed(const std::string& argument,
                                                       const std::vector<std::string>& names);

// A pipeline with its constants, and the files for the one input that may be left.
struct PipelineFile {
  Pipeline pipeline;
  std::vector<Path> inputs;
  std::vector<Path> files_read;
};

// Those of the command's `arguments` that are NAME=FILE become constants.
absl::StatusOr<PipelineFile> ReadPipelineFile(const Path& file, const std::vector<Path>& arguments);

}  // namespace ocula::cli
