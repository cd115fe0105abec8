#include <set>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "client/cli/flow_arguments.h"
#include "client/cli/flow_outputs.h"
#include "client/cli/frame_folder.h"
#include "client/cli/inputs.h"
#include "client/cli/printing.h"
#include "common/status.h"
#include "ocula/files.h"

namespace ocula::cli {
namespace {

absl::StatusOr<FlowResultOptions> ResultOptions(const FlowArguments& arguments) {
  FlowResultOptions result{.layout = FlowGrid{arguments.grid},
                           .vector_type = arguments.vector_type,
                           .confidence = !arguments.confidence.empty(),
                           .cost = !arguments.cost.empty()};
  if (!arguments.regions.rects.empty()) result.layout = arguments.regions;
  if (!arguments.points.empty()) {
    result.layout =
        FlowPoints{*Tensor::FromVector({std::ssize(arguments.points) / 2, 2}, arguments.points)};
  }
  if (!arguments.points_file.empty()) {
    OCULA_ASSIGN_OR_RETURN(const Tensor file, ReadTensorFile(arguments.points_file));
    // OpenCV's lists of points are [count, 1, 2].
    Shape shape = file.shape();
    if (shape.size() == 3 && shape[1] == 1) shape.erase(shape.begin() + 1);
    result.layout = FlowPoints{*Tensor::FromVector(shape, file.ToVector<float>())};
  }
  return result;
}

absl::Status RunPair(const Client& client, const FlowArguments& arguments,
                     const FlowResultOptions& wanted, FlowOutputs& outputs) {
  if (arguments.warm_start || arguments.max_wait)
    return Invalid("--warm_start and --max_wait need a folder of frames");
  OCULA_ASSIGN_OR_RETURN(const Tensor first, ReadPixels(arguments.first));
  OCULA_ASSIGN_OR_RETURN(const Tensor second, ReadPixels(arguments.second));
  std::optional<Tensor> initial;
  if (!arguments.initial_flow.empty()) {
    OCULA_ASSIGN_OR_RETURN(initial, ReadPixels(arguments.initial_flow));
  }
  OCULA_ASSIGN_OR_RETURN(const FlowResult result,
                         arguments.method == FlowMethodName::kBlock
                             ? client.BlockFlow(first, second, arguments.block, wanted, initial)
                             : client.Flow(first, second, arguments.farneback, wanted, initial));
  PrintReport(result.report);
  return outputs.Write(result, arguments.first, "");
}

// A frame's id is its index. One that cannot be read is sent empty, so that its error keeps its
// place among the replies.
void SendFrames(FlowStream& stream, const std::vector<Path>& frames) {
  for (int64_t id = 0; id < std::ssize(frames); ++id) {
    if (!stream.Send(ReadPixels(frames[id]).value_or(Tensor()), id)) return;
  }
  stream.CloseSending();
}

std::string Complaint(const FrameReply& reply, const Path& frame) {
  if (reply.dropped) return absl::StrCat(frame.string(), " waited too long, and was dropped");
  const absl::Status unreadable = ReadPixels(frame).status();
  return unreadable.ok() ? absl::StrCat(frame.string(), ": ", reply.error.message())
                         : std::string(unreadable.message());
}

absl::Status RunFolder(const Client& client, const FlowArguments& arguments,
                       const FlowResultOptions& wanted, const std::vector<Path>& frames,
                       FlowOutputs& outputs) {
  if (!arguments.initial_flow.empty())
    return Invalid("--initial_flow needs two frames; a folder has --warm_start");
  FlowStreamOptions options{arguments.farneback, wanted, arguments.warm_start, arguments.max_wait};
  if (arguments.method == FlowMethodName::kBlock) options.method = arguments.block;
  FlowStream stream = client.OpenFlowStream(options);
  const std::jthread sender([&] { SendFrames(stream, frames); });
  const absl::Cleanup release_the_sender = [&] { stream.Cancel(); };

  const ProgressBar progress(frames.size());
  std::set<std::string> warnings;
  int failures = 0;
  while (true) {
    OCULA_ASSIGN_OR_RETURN(const std::optional<FrameReply> reply, stream.Receive());
    if (!reply) break;
    const Path& frame = frames.at(reply->frame_id);
    progress.Hide();
    if (reply->dropped || !reply->error.ok()) PrintProblem(Complaint(*reply, frame));
    failures += reply->error.ok() ? 0 : 1;
    if (reply->result && reply->previous_frame_id) {
      for (const std::string& warning : reply->result->report.warnings) {
        if (warnings.insert(warning).second) PrintProblem("warning: " + warning);
      }
      OCULA_RETURN_IF_ERROR(
          outputs.Write(*reply->result, frames.at(*reply->previous_frame_id), frame.stem()));
    }
    progress.Show(reply->frame_id + 1);
  }
  return failures == 0 ? absl::OkStatus()
                       : Invalid(failures, " of ", frames.size(), " frames failed");
}

}  // namespace

absl::Status RunFlow(const Client& client, const FlowArguments& arguments) {
  std::vector<Path> frames;
  if (arguments.second.empty()) {
    OCULA_ASSIGN_OR_RETURN(frames, ListFrames(arguments.first));
  }
  OCULA_ASSIGN_OR_RETURN(const FlowResultOptions wanted, ResultOptions(arguments));
  OCULA_ASSIGN_OR_RETURN(FlowOutputs outputs, FlowOutputs::Make(arguments, wanted));
  absl::Status status = frames.empty() ? RunPair(client, arguments, wanted, outputs)
                                       : RunFolder(client, arguments, wanted, frames, outputs);
  status.Update(outputs.Finish());  // What was computed is kept even after a failure.
  return status;
}

}  // namespace ocula::cli
