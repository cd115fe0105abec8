#include "client/cpp/resuming_stream.h"

#include <google/protobuf/reflection.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "client/cpp/frames_remembered.h"
#include "common/status.h"
#include "common/wire/report.h"

namespace ocula {
namespace {

using wire::Message;
using wire::ZeroCopyMessage;

// A caller with one thread may be this far ahead of the replies, so it must not wait.
constexpr int64_t kFramesAhead = 4;
constexpr const char* kRestarted =
    "the stream was resumed, so what it accumulates has started again";

// The same request, which no longer refers to memory that the caller may reuse.
ZeroCopyMessage Retained(const ZeroCopyMessage& request) {
  ZeroCopyMessage kept = request.Fork();
  const auto owned = [](const Tensor& tensor) { return tensor.owner() ? tensor : tensor.Clone(); };
  for (v1::Tensor* field : wire::TensorsOf(kept.message())) {
    if (field->has_encoded()) {
      kept.AttachFile(owned(kept.ViewFile(*field)), *field);
    } else if (field->has_data()) {
      kept.Attach(owned(kept.Detach(*field)), *field);
    }
  }
  return kept;
}

// Puts them in a stream's options, so that a later leg goes on with them.
void NoteScales(const wire::Scales& scales, const ZeroCopyMessage& opening) {
  Message& request = opening.message();
  Message& options = *request.GetReflection()->MutableMessage(
      &request, request.GetDescriptor()->FindFieldByName("options"));
  const auto known = options.GetReflection()->GetMutableRepeatedFieldRef<v1::Scale>(
      &options, options.GetDescriptor()->FindFieldByName("scales"));
  v1::Scale scratch;
  for (const v1::Scale& scale : scales) {
    int place = 0;
    while (place < known.size() && known.Get(place, &scratch).step() != scale.step()) ++place;
    place < known.size() ? known.Set(place, scale) : known.Add(scale);
  }
}

// The fields that every stream's responses have.
class FrameFields {
 public:
  explicit FrameFields(Message& response) : response_(response) {}

  absl::Status error() const {
    if (!Has("error")) return absl::OkStatus();
    const auto& error = Part<v1::FrameError>("error");
    return WithReason({static_cast<absl::StatusCode>(error.code()), error.message()},
                      error.reason());
  }
  // Whether the server will compare the next frame with this one.
  bool is_good() const { return !Has("dropped") && (!Has("error") || Has("previous_frame_id")); }
  // Null if there is none.
  v1::Report* report() const { return Has("report") ? &Part<v1::Report>("report") : nullptr; }

 private:
  const google::protobuf::FieldDescriptor* Field(const char* name) const {
    return response_.GetDescriptor()->FindFieldByName(name);
  }
  bool Has(const char* name) const {
    return response_.GetReflection()->HasField(response_, Field(name));
  }
  template <typename Typed>
  Typed& Part(const char* name) const {
    return static_cast<Typed&>(*response_.GetReflection()->MutableMessage(&response_, Field(name)));
  }

  Message& response_;
};

// A thread of its own writes each leg, since frames that are sent again cannot wait for the
// caller's next one, and the server takes them only as their replies are read.
class ResumingStream final : public MessageStream {
 public:
  ResumingStream(LegOpener open, const ZeroCopyMessage& opening, const Retries& retries,
                 bool allow_restart)
      : open_(std::move(open)),
        opening_(Retained(opening)),
        remembered_(FramesRemembered(opening_)),
        allow_restart_(allow_restart),
        fresh_retries_(retries),
        retries_(retries) {
    StartLeg(/*shares_memory=*/true);
  }
  ResumingStream(const ResumingStream&) = delete;
  ResumingStream& operator=(const ResumingStream&) = delete;
  ~ResumingStream() override { EndLeg(); }

  bool Write(const ZeroCopyMessage& message) override {
    ZeroCopyMessage frame = Retained(message);
    std::unique_lock lock(mutex_);
    if (end_ || is_closed_) return false;
    unanswered_.push_back(std::move(frame));
    const int64_t count = taken();
    changed_.notify_all();
    changed_.wait(lock,
                  [&] { return end_ || written_ >= count || count - answered_ <= kFramesAhead; });
    return !end_;
  }

  void CloseWriting() override {
    const std::lock_guard lock(mutex_);
    is_closed_ = true;
    changed_.notify_all();
  }

  absl::StatusOr<ZeroCopyMessage> Read(const Message& prototype) override {
    while (writer_.joinable()) {
      absl::StatusOr<ZeroCopyMessage> reply = ReadLeg(prototype);
      if (reply.ok() && *reply) return reply;
      EndLeg();
      const absl::Status ending = reply.ok() ? absl::OkStatus() : Resume(reply.status());
      if (reply.ok() || !ending.ok()) End(ending);
    }
    const std::lock_guard lock(mutex_);
    OCULA_RETURN_IF_ERROR(end_.value_or(absl::OkStatus()));
    return ZeroCopyMessage();
  }

  void Cancel() override { End(absl::CancelledError("the stream was cancelled")); }

  bool has_restarted() const override { return has_restarted_; }

 private:
  // Under the lock.
  int64_t taken() const { return answered_ + std::ssize(unanswered_); }

  void End(const absl::Status& status) {
    const std::lock_guard lock(mutex_);
    if (!end_) end_ = status;
    leg_.stream->Cancel();
    changed_.notify_all();
  }

  void StartLeg(bool shares_memory) {
    Leg leg = open_(opening_, shares_memory);
    const std::lock_guard lock(mutex_);
    leg_ = std::move(leg);
    if (end_) leg_.stream->Cancel();
    is_leg_over_ = false;
    written_ = answered_;
    repeated_ = std::ssize(good_);
    backlog_end_ = taken();
    has_caught_up_ = false;
    writer_ = std::thread(&ResumingStream::WriteLeg, this, std::ref(*leg_.stream), good_);
  }

  void WriteLeg(MessageStream& stream, const std::deque<ZeroCopyMessage>& good) {
    for (const ZeroCopyMessage& frame : good) stream.Write(frame);
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [&] { return is_leg_over_ || is_closed_ || written_ < taken(); });
      if (is_leg_over_) return;
      if (written_ >= taken()) break;
      const ZeroCopyMessage frame = unanswered_[written_ - answered_];
      lock.unlock();
      if (!stream.Write(frame)) return;
      lock.lock();
      ++written_;
      changed_.notify_all();
    }
    lock.unlock();
    stream.CloseWriting();
  }

  void EndLeg() {
    if (!writer_.joinable()) return;
    std::unique_lock lock(mutex_);
    is_leg_over_ = true;
    leg_.stream->Cancel();
    changed_.notify_all();
    lock.unlock();
    writer_.join();
  }

  // The next reply that the caller has not had.
  absl::StatusOr<ZeroCopyMessage> ReadLeg(const Message& prototype) {
    while (true) {
      OCULA_ASSIGN_OR_RETURN(ZeroCopyMessage reply, leg_.stream->Read(prototype));
      if (!reply) return reply;
      leg_.was_connected = true;
      const FrameFields fields(reply.message());
      // Without its predecessor, or its shared memory, a frame would lose its result.
      const absl::Status error = fields.error();
      if (repeated_ > 0 || ReasonOf(error) == kUnknownRegion) OCULA_RETURN_IF_ERROR(error);
      const bool is_repeat = repeated_ > 0;
      is_repeat ? void(--repeated_) : Acknowledge(fields);
      has_caught_up_ = answered_ >= backlog_end_;
      if (!is_repeat) return reply;
    }
  }

  void Acknowledge(const FrameFields& fields) {
    v1::Report* const report = fields.report();
    has_restarted_ = report != nullptr && std::exchange(will_restart_, false);
    if (has_restarted_) report->add_warnings(kRestarted);
    if (report != nullptr) NoteScales(report->scales(), opening_);
    const std::lock_guard lock(mutex_);
    if (unanswered_.empty()) return;
    if (fields.is_good()) good_.push_back(std::move(unanswered_.front()));
    if (std::ssize(good_) > remembered_.value_or(1)) {
      good_.pop_front();
      has_forgotten_frames_ = true;
    }
    unanswered_.pop_front();
    ++answered_;
    changed_.notify_all();
  }

  // OK if there is a new leg, and otherwise what ends the stream.
  absl::Status Resume(const absl::Status& failure) {
    // Not sooner, or a frame that fells servers would be sent to every one.
    if (has_caught_up_) {
      retries_ = fresh_retries_;
      retries_.ExpectRestart();
    }
    const std::optional<absl::Duration> pause =
        retries_.PauseAfter(failure, leg_.was_connected, absl::InfiniteDuration());
    if (!pause) return failure;
    will_restart_ = !remembered_ && has_forgotten_frames_;
    if (will_restart_ && !allow_restart_) {
      return absl::FailedPreconditionError(
          absl::StrCat("the stream broke (", failure.message(),
                       "), and what its pipeline has accumulated is lost; give allow_restart to "
                       "let it start again"));
    }
    std::unique_lock lock(mutex_);
    if (changed_.wait_for(lock, absl::ToChronoNanoseconds(*pause),
                          [&] { return end_.has_value(); }))
      return failure;
    lock.unlock();
    StartLeg(retries_.shares_memory());
    return absl::OkStatus();
  }

  const LegOpener open_;
  const ZeroCopyMessage opening_;
  const std::optional<int> remembered_;
  const bool allow_restart_;
  const Retries fresh_retries_;

  // These are the reader's.
  Retries retries_;
  std::thread writer_;
  std::deque<ZeroCopyMessage> good_;
  int64_t repeated_ = 0;     // How many of the leg's replies are still for those.
  int64_t backlog_end_ = 0;  // How many frames there were when the leg began.
  bool has_caught_up_ = false;
  bool has_forgotten_frames_ = false;  // Whether a good one has left `good_`.
  bool will_restart_ = false;
  bool has_restarted_ = false;

  std::mutex mutex_;
  std::condition_variable changed_;
  Leg leg_;  // Only the reader changes it, and `answered_`.
  std::deque<ZeroCopyMessage> unanswered_;
  int64_t answered_ = 0;
  int64_t written_ = 0;
  bool is_leg_over_ = false;
  bool is_closed_ = false;
  std::optional<absl::Status> end_;
};

}  // namespace

std::unique_ptr<MessageStream> NewResumingStream(LegOpener open, const ZeroCopyMessage& opening,
                                                 const Retries& retries, bool allow_restart) {
  return std::make_unique<ResumingStream>(std::move(open), opening, retries, allow_restart);
}

}  // namespace ocula
