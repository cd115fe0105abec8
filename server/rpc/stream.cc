#include "server/rpc/stream.h"

#include <deque>
#include <map>
#include <mutex>
#include <optional>

#include "common/status.h"
#include "engine/schedule/frame_window.h"
#include "server/rpc/exchange.h"

namespace ocula::server {
namespace {

using engine::Clock;
using engine::FrameWindow;

struct Setting {
  StreamOperation operation;
  engine::Engine& engine;
  Exchange& exchange;
  StreamRecorder recorder;
};

struct Unanswered {
  std::optional<Delivery> delivery;  // A bad frame may have none.
  std::vector<Lease> held;           // Its results, while they wait for the reader.
};

// No later frame could do better.
bool EndsTheStream(const absl::Status& error) {
  return absl::IsUnavailable(error) && ReasonOf(error) != kOverloaded;
}

// One stream. Every event changes the state under the lock and then calls Advance(), which starts
// whatever has become possible. It lives for as long as some callback refers to it.
class Session : public std::enable_shared_from_this<Session> {
 public:
  Session(std::shared_ptr<AdmittedCall> call, std::shared_ptr<const Setting> setting)
      : call_(std::move(call)), setting_(std::move(setting)) {
    setting_->recorder.count_streams(1);
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() {
    window_.reset();
    setting_->recorder.count_streams(-1);
  }

  // It may wait for its caller for any time. The transport closes the call of one that has gone.
  void Start() {
    call_->WhenClosed(Event([this] { Abort(absl::CancelledError()); }));
    Advance(std::unique_lock(mutex_));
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
    std::optional<Delivery> delivery;
    StartJobs();
    if (window_ && !writing_) outcome = window_->TakeOutcome();
    if (outcome) {
      writing_ = true;
      being_written_ = std::move(unanswered_.front().held);
      delivery = std::move(unanswered_.front().delivery);
      unanswered_.pop_front();
      ++answered_;
      StartJobs();  // Its leaving makes room.
    }
    if (!ending_ && !reading_ && (!window_ || window_->wants_frame())) {
      reading_ = true;
      call_->Read(std::bind_front(&Session::Receive, shared_from_this()));
    }
    if (ending_ && !writing_ && (!window_ || window_->empty()) && !std::exchange(finished_, true)) {
      window_.reset();
      call_->Finish(*ending_);
    }
    lock.unlock();
    // It may copy megabytes, so other events must not wait for it.
    if (outcome) Answer(*std::move(outcome), delivery);
  }

  void StartJobs() {
    if (!window_) return;
    for (FrameWindow::Work& work : window_->TakeWork(Clock::now()))
      due_[work.ticket] = std::move(work.job);
    while (!due_.empty() && Submit(due_.begin()->first, due_.begin()->second))
      due_.erase(due_.begin());
  }

  // False if there is no memory for its results, but an earlier frame's reply will free some.
  bool Submit(int64_t ticket, engine::Job job) {
    const auto finish = Event([this, ticket](absl::StatusOr<engine::JobResult> result) {
      if (EndsTheStream(result.status())) Abort(result.status());
      if (!window_) return;
      if (result.ok())
        unanswered_.at(ticket - answered_).held.push_back(std::move(result->reserved));
      window_->Finish(ticket, std::move(result));
    });
    const auto is_put_off = std::make_shared<bool>(false);
    const Clock::time_point deadline = job.context.deadline;
    job.context = call_->context();
    job.context.deadline = deadline;
    job.context.reserve = [reserve = job.context.reserve, is_put_off,
                           may_wait = writing_ || ticket > answered_](int64_t bytes) {
      absl::StatusOr<Lease> lease = reserve(bytes);
      *is_put_off = may_wait && absl::IsUnavailable(lease.status());
      return lease;
    };
    // A refusal arrives inside Submit(), while the lock is held.
    job.on_done = [call = call_, delivery = unanswered_.at(ticket - answered_).delivery, finish,
                   is_put_off](absl::StatusOr<engine::JobResult> result) {
      if (*is_put_off) return;
      call->Post([delivery, finish, done = std::move(result)]() mutable {
        const absl::Status kept =
            done.ok() && delivery ? delivery->Borrow(done->tensors) : absl::OkStatus();
        finish(kept.ok() ? std::move(done) : kept);
      });
    };
    setting_->engine.Submit(std::move(job));
    return !*is_put_off;
  }

  // These four run without the lock.
  void Answer(FrameWindow::Outcome outcome, const std::optional<Delivery>& delivery) {
    FrameAnswer answer{outcome.id, outcome.previous_id, outcome.dropped, outcome.error};
    if (!outcome.run || !delivery) return Write(answer, setting_->operation.respond(answer, {}));
    setting_->exchange.Finish(
        call_, *std::move(outcome.run),
        std::bind_front(&Session::Deliver, shared_from_this(), std::move(answer), *delivery));
  }

  void Deliver(FrameAnswer answer, const Delivery& delivery, Exchange::Finished finished) {
    answer.error = finished.outputs.status();
    answer.report = std::move(finished.report);
    const auto outputs = std::move(finished.outputs).value_or(std::vector<NamedTensor>());
    delivery.Prepare(
        call_->caller(), setting_->operation.respond(answer, outputs),
        [self = shared_from_this(), answer,
         held = std::move(finished.reserved)](const absl::StatusOr<wire::Parcel>& reply) mutable {
          answer.error.Update(reply.status());
          self->Write(answer, reply.ok() ? *reply : self->setting_->operation.respond(answer, {}));
        });
  }

  void Write(const FrameAnswer& answer, const wire::Parcel& reply) {
    setting_->recorder.on_frame(answer);
    std::vector<Lease> reserved = std::exchange(being_written_, {});
    call_->Write(reply, Event([this](bool written) {
                   writing_ = false;
                   if (!written) Abort(absl::CancelledError());
                 }));
    reserved.clear();  // The call counts the reply now.
  }

  void Receive(const Call::Incoming& incoming) {
    const auto on_read =
        Event([this](const absl::StatusOr<Exchange::Request>& request) { OnRead(request); });
    if (!incoming.ok()) return on_read(incoming.status());
    if (!*incoming) return on_read(Exchange::Request());
    setting_->exchange.Receive(call_, *incoming, on_read);
  }

  void OnRead(const absl::StatusOr<Exchange::Request>& request) {
    reading_ = false;
    if (ending_) return;
    if (!request.ok() || !request->parcel) {
      ending_ = request.status();
    } else if (absl::Status status = Accept(*request); !status.ok()) {
      ending_ = std::move(status);
    }
  }

  // An error here is the stream's, not one frame's.
  absl::Status Accept(const Exchange::Request& request) {
    const StreamMessage message = setting_->operation.read(request.parcel);
    if (!window_) {
      OCULA_ASSIGN_OR_RETURN(
          const StreamOptions options,
          setting_->operation.open(request.parcel, setting_->exchange.services()));
      graph_ = options.graph;
      window_.emplace(options.max_wait ? std::optional(absl::ToChronoNanoseconds(*options.max_wait))
                                       : std::nullopt);
      if (!message.has_frame) return absl::OkStatus();
    } else if (message.has_options) {
      return Invalid("options are set in a later message; only a stream's first may have them");
    }
    unanswered_.push_back(
        {request.delivery.ok() ? std::optional(*request.delivery) : std::nullopt});
    window_->Add(message.frame_id, Begin(message, request.delivery), Clock::now());
    return absl::OkStatus();
  }

  absl::StatusOr<engine::Run> Begin(const StreamMessage& message,
                                    const absl::StatusOr<Delivery>& delivery) const {
    OCULA_RETURN_IF_ERROR(message.inputs.status());
    OCULA_RETURN_IF_ERROR(delivery.status());
    return engine::Run::Begin(graph_, *message.inputs, delivery->destination());
  }

  // Ends the stream without answering the frames that it holds.
  void Abort(const absl::Status& status) {
    window_.reset();
    unanswered_.clear();
    due_.clear();
    if (!aborted_) ending_ = status;
    aborted_ = true;
  }

  const std::shared_ptr<AdmittedCall> call_;
  const std::shared_ptr<const Setting> setting_;

  std::mutex mutex_;
  std::shared_ptr<const engine::Graph> graph_;
  std::optional<FrameWindow> window_;
  // One for each frame in the window, whose tickets start at `answered_`.
  std::deque<Unanswered> unanswered_;
  int64_t answered_ = 0;
  std::map<int64_t, engine::Job> due_;  // By ticket.
  std::vector<Lease> being_written_;    // For whoever has set `writing_`.
  // The status to finish with, once the window is empty. Nothing more is read.
  std::optional<absl::Status> ending_;
  bool reading_ = false;
  bool writing_ = false;
  bool aborted_ = false;
  bool finished_ = false;
};

}  // namespace

ServiceRoute StreamRoute(const StreamOperation& operation, engine::Engine& engine,
                         Exchange& exchange, StreamRecorder recorder) {
  const auto setting =
      std::make_shared<const Setting>(Setting{operation, engine, exchange, std::move(recorder)});
  return {operation.method, [setting](const std::shared_ptr<AdmittedCall>& call) {
            std::make_shared<Session>(call, setting)->Start();
          }};
}

}  // namespace ocula::server
