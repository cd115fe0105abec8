#include "server/rpc/flow_stream.h"

#include <mutex>
#include <optional>

#include "common/status.h"
#include "common/wire/tensor.h"
#include "engine/ops/field/planners.h"
#include "server/convert/flow_stream.h"
#include "server/convert/operation.h"

namespace ocula::server {
namespace {

using engine::Clock;
using engine::FrameWindow;

struct Setting {
  engine::Engine& engine;
  absl::Duration idle_timeout;
  StreamRecorder recorder;
};

// No later frame could do better.
bool EndsTheStream(const absl::Status& error) {
  return absl::IsUnavailable(error) && ReasonOf(error) != kOverloaded;
}

// One stream. Every event changes the state under the lock and then calls Advance(), which starts
// whatever has become possible. It lives for as long as some callback refers to it.
class Session : public std::enable_shared_from_this<Session> {
 public:
  Session(std::shared_ptr<Call> call, std::shared_ptr<const Setting> setting)
      : call_(std::move(call)), setting_(std::move(setting)) {
    setting_->recorder.count_streams(1);
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() {
    window_.reset();
    setting_->recorder.count_streams(-1);
  }

  void Start() {
    call_->WhenClosed(Event([this] { Abort(absl::CancelledError()); }));
    Event([this] { WatchForIdleness(); })();
  }

 private:
  template <typename Change>
  struct EventCallback {
    template <typename... Arguments>
    void operator()(Arguments... arguments) const {
      std::unique_lock lock(session->mutex_);
      change(std::move(arguments)...);
      session->Advance(std::move(lock));
    }

    std::shared_ptr<Session> session;
    Change change;
  };

  template <typename Change>
  EventCallback<Change> Event(Change change) {
    return {shared_from_this(), std::move(change)};
  }

  void Advance(std::unique_lock<std::mutex> lock) {
    std::optional<FrameWindow::Outcome> outcome;
    StartJobs();
    if (window_ && !writing_) outcome = window_->TakeOutcome();
    if (outcome) {
      writing_ = true;
      StartJobs();  // Its leaving makes room.
    }
    if (!ending_ && !reading_ && (!window_ || window_->wants_frame())) {
      reading_ = true;
      call_->Read(Event([this](const Call::Incoming& incoming) { OnRead(incoming); }));
    }
    if (ending_ && !writing_ && (!window_ || window_->empty()) && !std::exchange(finished_, true)) {
      window_.reset();
      call_->Finish(*ending_);
    }
    lock.unlock();
    if (outcome) Write(*outcome);  // It may copy megabytes, so other events must not wait for it.
  }

  void StartJobs() {
    if (!window_) return;
    for (FrameWindow::Work& work : window_->TakeWork(Clock::now())) Submit(std::move(work));
  }

  void Submit(FrameWindow::Work work) {
    const auto finish =
        Event([this, ticket = work.ticket](absl::StatusOr<engine::JobResult> result) {
          last_progress_ = Clock::now();
          if (EndsTheStream(result.status())) Abort(result.status());
          if (window_) window_->Finish(ticket, std::move(result));
        });
    // A refusal arrives inside Submit(), while the lock is held.
    work.job.on_done = [call = call_, finish](absl::StatusOr<engine::JobResult> result) {
      call->Post([finish, done = std::move(result)]() mutable { finish(std::move(done)); });
    };
    work.job.is_cancelled = [call = call_] { return call->cancelled(); };
    setting_->engine.Submit(std::move(work.job));
  }

  void Write(const FrameWindow::Outcome& outcome) {
    setting_->recorder.on_frame(outcome);
    call_->Write(ResponseFor(outcome, result_options_), Event([this](bool written) {
                   writing_ = false;
                   last_progress_ = Clock::now();
                   if (!written) Abort(absl::CancelledError());
                 }));
  }

  void OnRead(const Call::Incoming& incoming) {
    reading_ = false;
    last_progress_ = Clock::now();
    if (ending_) return;
    if (!incoming.ok() || *incoming == nullptr) {
      ending_ = incoming.status();
    } else if (absl::Status status =
                   Accept(std::static_pointer_cast<const v1::FlowStreamRequest>(*incoming));
               !status.ok()) {
      ending_ = std::move(status);
    }
  }

  // An error here is the stream's, not one frame's.
  absl::Status Accept(const std::shared_ptr<const v1::FlowStreamRequest>& request) {
    OCULA_RETURN_IF_ERROR(CheckFieldsAreKnown(*request));
    if (!window_) {
      OCULA_ASSIGN_OR_RETURN(const FlowStreamOptions options, ReadStreamOptions(request));
      OCULA_ASSIGN_OR_RETURN(auto steps, engine::FlowStreamSteps(options));
      result_options_ = options.result;
      window_.emplace(std::move(steps),
                      options.max_wait ? std::optional(absl::ToChronoNanoseconds(*options.max_wait))
                                       : std::nullopt);
      if (!request->has_frame()) return absl::OkStatus();
    } else if (request->has_options()) {
      return Invalid("options are set in a later message; only a stream's first may have them");
    }
    window_->Add(request->frame_id(), wire::ViewTensor(request->frame(), "frame", request),
                 Clock::now());
    return absl::OkStatus();
  }

  // Ends the stream without answering the frames that it holds.
  void Abort(const absl::Status& status) {
    window_.reset();
    if (!aborted_) ending_ = status;
    aborted_ = true;
  }

  void WatchForIdleness() {
    const Clock::time_point now = Clock::now();
    const Clock::duration timeout = absl::ToChronoNanoseconds(setting_->idle_timeout);
    if (window_ && window_->has_jobs_out()) last_progress_ = now;
    if (now < last_progress_ + timeout) {
      return call_->RunAt(last_progress_ + timeout, Event([this] { WatchForIdleness(); }));
    }
    Abort(absl::DeadlineExceededError(
        absl::StrCat("the stream was idle for ", absl::FormatDuration(setting_->idle_timeout))));
    // A status cannot pass a reply that the caller will not read.
    if (writing_ || finished_) call_->Cancel();
  }

  const std::shared_ptr<Call> call_;
  const std::shared_ptr<const Setting> setting_;
  FlowResultOptions result_options_;  // Set before the first write, and then constant.

  std::mutex mutex_;
  std::optional<FrameWindow> window_;
  // The status to finish with, once the window is empty. Nothing more is read.
  std::optional<absl::Status> ending_;
  Clock::time_point last_progress_ = Clock::now();
  bool reading_ = false;
  bool writing_ = false;
  bool aborted_ = false;
  bool finished_ = false;
};

}  // namespace

Route FlowStreamRoute(engine::Engine& engine, absl::Duration idle_timeout,
                      StreamRecorder recorder) {
  const auto setting =
      std::make_shared<const Setting>(Setting{engine, idle_timeout, std::move(recorder)});
  return {ServiceMethod("FlowStream"), [setting](const std::shared_ptr<Call>& call) {
            std::make_shared<Session>(call, setting)->Start();
          }};
}

}  // namespace ocula::server
