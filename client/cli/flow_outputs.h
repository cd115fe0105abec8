#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "client/cli/flow_arguments.h"

namespace ocula::cli {

// Writes flow results where the arguments say. Points and regions go to standard output, as CSV, if
// no file is named. `arguments` must outlive it. Not thread-safe.
class FlowOutputs {
 public:
  // Checks every name, before any work is done.
  static absl::StatusOr<FlowOutputs> Make(const FlowArguments& arguments,
                                          const FlowResultOptions& result);

  // `frame` is the later frame's name without its extension, or empty for a lone pair.
  absl::Status Write(const FlowResult& result, const Path& earlier_frame, const std::string& frame);
  // Writes the CSV files, each of which covers every pair.
  absl::Status Finish() const;

 private:
  FlowOutputs(const FlowArguments& arguments, FlowResultOptions result)
      : arguments_(arguments), result_(std::move(result)) {}

  bool for_folder() const { return arguments_.second.empty(); }
  bool is_table() const { return !std::holds_alternative<FlowGrid>(result_.layout); }
  absl::Status CheckName(const Path& path, const std::vector<std::string>& extensions) const;
  absl::StatusOr<Tensor> Draw(const Tensor& flow, const Path& earlier_frame) const;
  std::string TableHeader() const;
  std::string TableRows(const FlowResult& result, const std::string& frame) const;

  const FlowArguments& arguments_;
  FlowResultOptions result_;
  std::vector<Path> outputs_;
  std::string table_;
};

}  // namespace ocula::cli
