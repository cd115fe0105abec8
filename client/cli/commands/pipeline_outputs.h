#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/cli/io/file_table.h"
#include "client/cli/io/output_files.h"
#include "ocula/pipeline.h"
#include "ocula/results.h"

namespace ocula::cli {

// Writes a pipeline's outputs where --output says. `inputs` must outlive it.
class PipelineOutputs {
 public:
  // Each of `destinations` is NAME=PATH, or one of them is a path for all the other outputs.
  static absl::StatusOr<PipelineOutputs> Make(const std::vector<std::string>& destinations,
                                              const Pipeline& pipeline, const InputFiles& inputs,
                                              FileClaims& claims);

  // Writes those that have files of their own. It is an error if any output was skipped, so that
  // having no rows always means that nothing was found. Thread-safe.
  absl::Status WriteFiles(const InputFile& input, const PipelineResult& result) const;
  // Adds to the tables, each of which covers every input. Only one thread may.
  void AddRows(const InputFile& input, const PipelineResult& result);
  // Ends the tables, by Table::FinishAfter().
  absl::Status Finish(const absl::Status& work);

 private:
  struct OutputTable {
    std::string name;
    std::vector<ResultColumn> columns;  // With none, it has a row for each element.
    FileTable table;
  };

  absl::Status Add(const Pipeline& pipeline, const std::string& name, const Path& path,
                   const InputFiles& inputs, FileClaims& claims);

  std::vector<std::pair<std::string, OutputFiles>> files_;
  std::vector<OutputTable> tables_;
  std::vector<std::string> names_;
};

}  // namespace ocula::cli
