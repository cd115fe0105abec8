#include "engine/schedule/frame_window.h"

#include <algorithm>

#include "ocula/error_reason.h"

namespace ocula::engine {
namespace {

// Frames that are being computed, or whose results wait for the reader.
constexpr int kDepth = 3;
// What a live stream may take in, to learn how long its frames wait.
constexpr int kMaxLiveFrames = 256;
constexpr int64_t kMaxLiveBytes = int64_t{64} << 20;

void AddReport(const Report& earlier, Report& report) {
  report.queue_time += earlier.queue_time;
  report.upload_time += earlier.upload_time;
  report.compute_time += earlier.compute_time;
  report.download_time += earlier.download_time;
  report.warnings.insert(report.warnings.end(), earlier.warnings.begin(), earlier.warnings.end());
}

}  // namespace

int FrameWindow::Count(Stage stage) const {
  return static_cast<int>(std::ranges::count(slots_, stage, &Slot::stage));
}

bool FrameWindow::wants_frame() const {
  if (!max_wait_) return std::ssize(slots_) <= kDepth;
  int64_t bytes = 0;
  for (const Slot& slot : slots_) bytes += slot.pixels.spec().rows() * slot.pixels.row_stride();
  return std::ssize(slots_) < kMaxLiveFrames && bytes < kMaxLiveBytes;
}

void FrameWindow::Add(int64_t id, absl::StatusOr<Tensor> frame, Clock::time_point now) {
  Slot& slot = slots_.emplace_back(Slot{.arrival = now, .outcome = {.id = id}});
  if (!frame.ok()) return Close(slot, frame.status());
  slot.frame.spec = frame->spec();
  slot.pixels = *std::move(frame);
}

void FrameWindow::Close(Slot& slot, const absl::Status& error) {
  slot.stage = Stage::kDone;
  slot.outcome.error = error;
  slot.pixels = {};
  slot.frame = {};
}

// One frame is prepared at a time, so frames become ready in order.
bool FrameWindow::MayPrepare() const {
  if (Count(Stage::kPreparing) + Count(Stage::kPrepared) > 0) return false;
  if (one_at_a_time_ && Count(Stage::kComparing) > 0) return false;
  const auto has_results = [](const Slot& slot) { return slot.outcome.previous_id.has_value(); };
  return std::ranges::count_if(slots_, has_results) < kDepth;
}

// Two at once let one's download overlap the other's kernels.
bool FrameWindow::MayCompare() const {
  return Count(Stage::kComparing) < (steps_->carries_over() ? 1 : 2);
}

std::optional<Job> FrameWindow::Prepare(Slot& slot, Clock::time_point now) {
  const Clock::time_point deadline =
      max_wait_ ? slot.arrival + *max_wait_ : Clock::time_point::max();
  if (deadline < now) {
    slot.outcome.dropped = true;
    Close(slot, absl::OkStatus());
    return std::nullopt;
  }
  if (!MayPrepare()) return std::nullopt;
  // Every earlier frame has been judged by now, so `previous_` is the one that this will follow.
  const absl::Status follows =
      previous_ ? steps_->CheckFollows(previous_->spec, slot.frame.spec) : absl::OkStatus();
  if (!follows.ok()) {
    Close(slot, follows);
    return std::nullopt;
  }
  slot.overlapped = has_jobs_out();
  slot.stage = Stage::kPreparing;
  slot.outcome.result.report.queue_time = absl::FromChrono(now - slot.arrival);
  return Job{.planner = steps_->Prepare(slot.pixels),
             .deadline = deadline,
             .device = previous_ ? previous_->kept.front().block->device : nullptr};
}

std::optional<Job> FrameWindow::Compare(Slot& slot) {
  if (!MayCompare()) return std::nullopt;

  std::optional<StreamFrame> previous = std::exchange(previous_, slot.frame);
  const int64_t previous_id = std::exchange(previous_id_, slot.outcome.id);
  if (!previous) {
    Close(slot, absl::OkStatus());
    return std::nullopt;
  }
  slot.stage = Stage::kComparing;
  slot.outcome.previous_id = previous_id;
  const Device* device = slot.frame.kept.front().block->device;
  return Job{.planner = steps_->Compare(*std::move(previous), std::move(slot.frame), carried_),
             .device = device};
}

std::vector<FrameWindow::Work> FrameWindow::TakeWork(Clock::time_point now) {
  std::vector<Work> work;
  for (int64_t i = 0; i < std::ssize(slots_); ++i) {
    std::optional<Job> job;
    if (slots_[i].stage == Stage::kWaiting) job = Prepare(slots_[i], now);
    if (slots_[i].stage == Stage::kPrepared) job = Compare(slots_[i]);
    if (job) work.push_back({first_ticket_ + i, *std::move(job)});
  }
  return work;
}

void FrameWindow::Finish(int64_t ticket, absl::StatusOr<JobResult> result) {
  Slot& slot = slots_.at(ticket - first_ticket_);
  const bool preparing = slot.stage == Stage::kPreparing;
  if (!result.ok()) {
    if (preparing && slot.overlapped && ReasonOf(result.status()) == kOverloaded) {
      // Running ahead took room that the device does not have. The frame is not at fault.
      one_at_a_time_ = true;
      slot.stage = Stage::kWaiting;
      return;
    }
    slot.outcome.dropped = absl::IsDeadlineExceeded(result.status());
    return Close(slot, slot.outcome.dropped ? absl::OkStatus() : result.status());
  }
  (preparing ? slot.frame.kept : carried_) = std::exchange(result->kept, {});
  AddReport(slot.outcome.result.report, result->report);
  slot.outcome.result = *std::move(result);
  slot.pixels = {};
  slot.stage = preparing ? Stage::kPrepared : Stage::kDone;
}

std::optional<FrameWindow::Outcome> FrameWindow::TakeOutcome() {
  if (slots_.empty() || slots_.front().stage != Stage::kDone) return std::nullopt;
  Outcome outcome = std::move(slots_.front().outcome);
  slots_.pop_front();
  ++first_ticket_;
  return outcome;
}

}  // namespace ocula::engine
