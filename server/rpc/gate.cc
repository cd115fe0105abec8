#include "server/rpc/gate.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "common/status.h"
#include "common/wire/metadata.h"
#include "server/rpc/call_log.h"

namespace ocula::server {
namespace {

using Clock = std::chrono::steady_clock;
using Lease = Admission::Lease;

// A reply this small fits any flow-control window, so it never waits for its reader.
constexpr int64_t kSmallBytes = 32 << 10;

absl::Status ShuttingDown() { return Unavailable(kShuttingDown, "the server is shutting down"); }

// A queue drains in tens of milliseconds, and a device or a server takes longer to come back.
const char* RetryAfterMilliseconds(const absl::Status& refusal) {
  return ReasonOf(refusal) == kOverloaded ? "25" : "250";
}

}  // namespace

class Gate::GuardedCall final : public Call, public std::enable_shared_from_this<GuardedCall> {
 public:
  GuardedCall(Gate& gate, const google::protobuf::MethodDescriptor& method,
              std::shared_ptr<Call> call)
      : gate_(gate), admission_(gate.admission_), method_(method), call_(std::move(call)) {}
  GuardedCall(const GuardedCall&) = delete;
  GuardedCall& operator=(const GuardedCall&) = delete;

  // Decides from the metadata alone, so a refusal costs no reading.
  absl::Status Admit(const Route& route) {
    OCULA_RETURN_IF_ERROR(
        gate_.options_.tokens.Check(Metadata(wire::kAuthorizationKey), route.access));
    OCULA_RETURN_IF_ERROR(Enter());
    if (route.is_full && route.is_full())
      return Unavailable(kOverloaded, "the queue is full (see --max_queue_size)");
    if (method_.server_streaming()) {
      OCULA_ASSIGN_OR_RETURN(stream_, admission_.OpenStream());
    }
    const std::optional<std::string> declared = Metadata(wire::kRequestBytesKey);
    if (!declared || method_.client_streaming()) return absl::OkStatus();
    int64_t bytes = 0;
    if (!absl::SimpleAtoi(*declared, &bytes) || bytes < 0) {
      return Invalid("the metadata ", wire::kRequestBytesKey, " must be a count of bytes");
    }
    if (const int64_t most = admission_.limits().max_message_bytes; bytes > most) {
      return Exhausted("the request takes ", bytes, " bytes; max_message_bytes is ", most);
    }
    declared_bytes_ = bytes;
    OCULA_ASSIGN_OR_RETURN(request_, admission_.Reserve("the request", bytes));
    return absl::OkStatus();
  }

  void Read(std::function<void(Incoming)> on_read) override {
    if (method_.client_streaming()) return ReadOneOfMany(std::move(on_read));
    if (declared_bytes_) return ReadOnlyRequest(nullptr, on_read);
    const absl::Status waits =
        admission_.ReadInTurn([self = shared_from_this(), on_read](Lease turn) {
          self->ReadOnlyRequest(std::move(turn), on_read);
        });
    if (!waits.ok()) Post([on_read, waits] { on_read(waits); });
  }

  void Write(const wire::Parcel& message, std::function<void(bool)> on_written) override {
    call_->Write(message, [self = shared_from_this(), held = admission_.Count(message.size()),
                           on_written = std::move(on_written)](bool written) mutable {
      held.reset();
      // A stream that has no reads to fail ends as if its caller had gone, and Finish() explains.
      on_written(written && (self->method_.client_streaming() || !self->gate_.draining_));
    });
  }

  void Reply(const wire::Parcel& message) override {
    request_.reset();
    if (const int64_t bytes = message.size(); bytes > kSmallBytes) {
      absl::StatusOr<Lease> held = admission_.Reserve("the reply", bytes);
      if (!held.ok()) return Finish(held.status());
      call_->WhenClosed([until_sent = *std::move(held), watch = gate_.idle_.Watch(call_)] {});
    }
    if (IsSlow()) LogCall({method_, RequestIdOf(*this), peer(), {}, elapsed(), &message.message()});
    call_->Reply(message);
    Leave();
  }

  void Finish(const absl::Status& given) override {
    request_.reset();
    stream_.reset();
    const bool was_drained = absl::IsCancelled(given) && gate_.draining_ && !cancelled();
    const absl::Status status = was_drained ? ShuttingDown() : given;
    if (!status.ok()) {
      const std::string id = RequestIdOf(*this);
      if (std::ranges::all_of(id, absl::ascii_isprint)) AddTrailer(wire::kRequestIdKey, id);
      if (absl::IsUnavailable(status))
        AddTrailer(wire::kRetryAfterKey, RetryAfterMilliseconds(status));
      if (IsServersFault(status) || IsSlow()) LogCall({method_, id, peer(), status, elapsed()});
    }
    call_->Finish(status);
    Leave();
  }

  // Fails the read that waits for the stream's next message.
  void EndReading() {
    if (auto on_read = TakeReader())
      Post([on_read = std::move(on_read)] { on_read(ShuttingDown()); });
  }

  void Cancel() override { call_->Cancel(); }
  void Post(std::function<void()> work) override { call_->Post(std::move(work)); }
  void WhenClosed(std::function<void()> on_closed) override {
    call_->WhenClosed(std::move(on_closed));
  }
  void AddTrailer(const std::string& key, const std::string& value) override {
    call_->AddTrailer(key, value);
  }
  std::optional<std::string> Metadata(const char* key) const override {
    return call_->Metadata(key);
  }
  std::string peer() const override { return call_->peer(); }
  bool cancelled() const override { return call_->cancelled(); }
  Clock::time_point deadline() const override { return call_->deadline(); }

 private:
  absl::Status Enter() {
    const absl::MutexLock lock(&gate_.mutex_);
    if (gate_.draining_) return ShuttingDown();
    gate_.accepted_[this] = weak_from_this();
    return absl::OkStatus();
  }

  void Leave() {
    const absl::MutexLock lock(&gate_.mutex_);
    gate_.accepted_.erase(this);
  }

  absl::Duration elapsed() const { return absl::FromChrono(Clock::now() - start_); }
  bool IsSlow() const {
    return !method_.server_streaming() && elapsed() >= gate_.options_.slow_request;
  }

  void ReadOnlyRequest(Lease turn, const std::function<void(Incoming)>& on_read) {
    call_->Read([self = shared_from_this(), turn = std::move(turn),
                 watch = gate_.idle_.Watch(call_), on_read](Incoming request) mutable {
      watch.reset();
      const int64_t bytes = request.ok() && *request ? request->size() : 0;
      if (bytes > self->declared_bytes_.value_or(0)) {
        self->request_.reset();
        if (auto held = self->admission_.Reserve("the request", bytes); held.ok()) {
          self->request_ = *std::move(held);
        } else {
          request = held.status();
        }
      }
      if (request.ok() && *request) request->Hold(nullptr, bytes);
      turn.reset();
      on_read(std::move(request));
    });
  }

  // Each message is counted for as long as the handler keeps it.
  void ReadOneOfMany(std::function<void(Incoming)> on_read) {
    {
      const std::lock_guard lock(mutex_);
      reader_ = std::move(on_read);
    }
    if (gate_.draining_) return EndReading();
    call_->Read([self = shared_from_this()](Incoming message) {
      const std::function<void(Incoming)> reader = self->TakeReader();
      if (!reader) return;
      if (!message.ok() || !*message) return reader(std::move(message));
      const absl::StatusOr<Lease> held = self->admission_.Reserve("the message", message->size());
      if (!held.ok()) return reader(held.status());
      message->Hold(*held, message->size());
      reader(std::move(message));
    });
  }

  std::function<void(Incoming)> TakeReader() {
    const std::lock_guard lock(mutex_);
    return std::exchange(reader_, nullptr);
  }

  Gate& gate_;
  Admission& admission_;
  const google::protobuf::MethodDescriptor& method_;
  // Before the leases, so that the transport cannot stop while one is held.
  const std::shared_ptr<Call> call_;
  const Clock::time_point start_ = Clock::now();
  std::optional<int64_t> declared_bytes_;
  Lease request_;
  Lease stream_;

  std::mutex mutex_;
  std::function<void(Incoming)> reader_;
};

Route Gate::Guard(Route route) {
  const auto guarded = std::make_shared<const Route>(route);
  route.handler = [this, guarded](const std::shared_ptr<Call>& inner) {
    const auto call = std::make_shared<GuardedCall>(*this, *guarded->method, inner);
    const absl::Status admitted = call->Admit(*guarded);
    admitted.ok() ? guarded->handler(call) : call->Finish(admitted);
  };
  return route;
}

void Gate::Close() {
  absl::ReleasableMutexLock lock(&mutex_);
  draining_ = true;
  const auto accepted = accepted_;
  lock.Release();
  for (const auto& [key, each] : accepted) {
    if (const auto call = each.lock()) call->EndReading();
  }
}

void Gate::AwaitAnswers(absl::Time deadline) {
  const auto all_answered = [this]()
                                ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) { return accepted_.empty(); };
  mutex_.LockWhenWithDeadline(absl::Condition(&all_answered), deadline);
  mutex_.Unlock();
}

}  // namespace ocula::server
