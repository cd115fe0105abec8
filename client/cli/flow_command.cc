#include "client/cli/commands.h"
#include "client/cli/flow_pictures.h"
#include "client/cli/parse.h"
#include "common/status.h"
#include "ocula/files.h"

namespace ocula::cli {

absl::Status RunFlow(const Client& client, const FlowArguments& arguments) {
  for (const Path& output : arguments.outputs) OCULA_RETURN_IF_ERROR(CheckTensorFileName(output));
  OCULA_ASSIGN_OR_RETURN(const Tensor first, ReadTensorFile(arguments.first));
  OCULA_ASSIGN_OR_RETURN(const Tensor second, ReadTensorFile(arguments.second));
  std::optional<Tensor> initial;
  if (!arguments.initial_flow.empty()) {
    OCULA_ASSIGN_OR_RETURN(initial, ReadTensorFile(arguments.initial_flow));
  }
  OCULA_ASSIGN_OR_RETURN(const FlowResult result,
                         client.Flow(first, second, arguments.options, initial));
  PrintReport(result.report);
  for (const Path& output : arguments.outputs) {
    OCULA_RETURN_IF_ERROR(WriteTensorFile(
        output, HasExtension(output, ".png") ? ColourWheel(result.flow) : result.flow));
  }
  return absl::OkStatus();
}

}  // namespace ocula::cli
