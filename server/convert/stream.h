// Streams' messages, to and from the pipeline that each frame runs. Everything here is thread-safe.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/status.h"
#include "common/wire/report.h"
#include "server/convert/operation.h"

namespace ocula::server {

struct StreamOptions {
  std::shared_ptr<const engine::Graph> graph;
  std::optional<absl::Duration> max_wait;
};

struct StreamMessage {
  bool has_options = false;
  bool has_frame = false;
  int64_t frame_id = 0;
  absl::StatusOr<std::vector<NamedTensor>> inputs = std::vector<NamedTensor>();
  engine::Reductions reductions;
};

struct FrameAnswer {
  int64_t id = 0;
  std::optional<int64_t> previous_id;
  bool dropped = false;
  absl::Status error;
  Report report;
};

// A method that streams frames.
struct StreamOperation {
  std::string name;  // Its label in metrics.
  const google::protobuf::MethodDescriptor* method = nullptr;
  // Takes the first message.
  absl::StatusOr<StreamOptions> (*open)(const wire::ZeroCopyMessage&, const Services&) = nullptr;
  StreamMessage (*read)(const wire::ZeroCopyMessage&) = nullptr;
  wire::ZeroCopyMessage (*respond)(const FrameAnswer&,
                                   const std::vector<NamedTensor>& outputs) = nullptr;
};

// The streams' messages share these fields.
template <typename Options>
absl::StatusOr<std::optional<absl::Duration>> ReadMaxWait(const Options& options) {
  if (!options.has_max_wait()) return std::optional<absl::Duration>();
  const absl::Duration wait = wire::ReadDuration(options.max_wait());
  if (wait > absl::ZeroDuration() && wait <= absl::Hours(1)) return wait;
  return Invalid("options.max_wait is ", absl::FormatDuration(wait),
                 "; it must be above 0 and at most 1h");
}

// All of a reply but its outputs.
template <typename Response>
wire::ZeroCopy<Response> FrameReplyFor(const FrameAnswer& answer) {
  const wire::ZeroCopy<Response> reply;
  reply->set_frame_id(answer.id);
  if (answer.previous_id) reply->set_previous_frame_id(*answer.previous_id);
  if (answer.dropped) {
    reply->set_dropped(true);
  } else if (!answer.error.ok()) {
    reply->mutable_error()->set_code(answer.error.raw_code());
    reply->mutable_error()->set_message(std::string(answer.error.message()));
    reply->mutable_error()->set_reason(ReasonOf(answer.error));
  } else {
    wire::WriteReport(answer.report, *reply->mutable_report());
  }
  return reply;
}

}  // namespace ocula::server
