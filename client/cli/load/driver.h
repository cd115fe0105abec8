// Repeating one call from many threads, and timing it.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/load/tally.h"
#include "common/status.h"
#include "ocula/client.h"

namespace ocula::cli {

struct Answer {
  Report report;
  std::vector<Tensor> results;
};

// Makes the call once. It must be thread-safe.
using LoadCall = std::function<absl::StatusOr<Answer>(const Client&)>;

// One caller's stream of a video whose two frames take turns. One thread sends and another
// receives.
class LoadStream {
 public:
  virtual ~LoadStream() = default;

  virtual bool Send(int64_t frame_id) = 0;
  virtual void CloseSending() = 0;
  virtual absl::StatusOr<std::optional<FrameReplyOf<Answer>>> Receive() = 0;
};

// `tensors_of` lists a Result's tensors.
template <typename Frame, typename Result>
class AlternatingStream final : public LoadStream {
 public:
  AlternatingStream(FrameStream<Frame, Result> stream, std::array<Frame, 2> frames,
                    std::vector<Tensor> (*tensors_of)(const Result&))
      : stream_(std::move(stream)), frames_(std::move(frames)), tensors_of_(tensors_of) {}

  bool Send(int64_t frame_id) override { return stream_.Send(frames_.at(frame_id % 2), frame_id); }
  void CloseSending() override { stream_.CloseSending(); }
  absl::StatusOr<std::optional<FrameReplyOf<Answer>>> Receive() override {
    OCULA_ASSIGN_OR_RETURN(const auto reply, stream_.Receive());
    if (!reply) return std::nullopt;
    FrameReplyOf<Answer> plain;
    plain.frame_id = reply->frame_id;
    plain.previous_frame_id = reply->previous_frame_id;
    plain.error =
        reply->dropped ? absl::DeadlineExceededError("the frame was dropped") : reply->error;
    if (reply->result) plain.result = {reply->result->report, tensors_of_(*reply->result)};
    return plain;
  }

 private:
  FrameStream<Frame, Result> stream_;
  const std::array<Frame, 2> frames_;
  std::vector<Tensor> (*const tensors_of_)(const Result&);
};

struct Load {
  LoadCall call;
  // If set, each caller streams instead, and each frame counts as a call.
  std::function<std::unique_ptr<LoadStream>(const Client&)> open_stream;
  // What each frame gives after the other, unless that depends on the frames before.
  std::optional<std::array<std::vector<Tensor>, 2>> frame_results;
};

struct LoadPlan {
  // The most calls in flight. Each caller is a thread.
  int callers = 1;
  // Calls a second, which makes the loop open: calls are due whatever became of earlier ones, and
  // their latency counts from then. In a closed loop, a caller calls again when it is answered.
  std::optional<double> rate;
  // The fraction by which an open loop's intervals may differ from their mean.
  double jitter = 0;
  // It ends at the first of these bounds.
  std::optional<int64_t> calls;
  std::optional<absl::Duration> duration;
};

// Shares the callers among `clients`, and returns when every call that was sent has ended.
absl::StatusOr<Tally> DriveLoad(const LoadPlan& plan, std::span<const Client> clients,
                                const Load& load, const Answer& expected);

}  // namespace ocula::cli
