// Making one call for each of many files.
#pragma once

#include <functional>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/command_line.h"
#include "client/cli/io/input_files.h"
#include "ocula/input.h"
#include "ocula/report.h"
#include "ocula/tensor.h"

namespace ocula::cli {

struct BatchArguments {
  std::vector<Path> inputs;
  int jobs = 4;

  // Adds --jobs, and the inputs as the last positional argument, which it returns.
  Option AddOptionsTo(const Command& command, const std::string& name, const std::string& help);
};

struct FileOutcome {
  Report report;
  // If set, it is run in the files' order, one at a time. It may print.
  std::function<absl::Status()> in_order;
};

using ProcessFile = std::function<absl::StatusOr<FileOutcome>(const InputFile&, const Tensor&)>;

// Prints a lone call's report, and finishes it.
absl::Status FinishAlone(const absl::StatusOr<FileOutcome>& outcome);

// Reads each file and processes it, on up to `jobs` threads at once. A file's failure is printed,
// and makes the whole an error, but only a server that cannot be used stops the others.
absl::Status ForEachFile(const InputFiles& inputs, int jobs, const ProcessFile& process);

// The same with files that the server is to decode.
using ProcessPhoto = std::function<absl::StatusOr<FileOutcome>(const InputFile&, const Input&)>;
absl::Status ForEachPhoto(const InputFiles& inputs, int jobs, const ProcessPhoto& process);

}  // namespace ocula::cli
