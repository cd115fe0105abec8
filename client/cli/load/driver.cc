#include "client/cli/load/driver.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>
#include <ctime>
#include <deque>
#include <limits>
#include <memory>
#include <mutex>
#include <random>
#include <system_error>
#include <thread>

#include "absl/synchronization/notification.h"
#include "common/status.h"

namespace ocula::cli {
namespace {

using Clock = std::chrono::steady_clock;

// How long past its duration an open loop that has fallen behind goes on sending.
constexpr absl::Duration kCatchUpTime = absl::Seconds(1);
// An open loop starts once its callers have woken, or their waking would delay the first calls.
constexpr std::chrono::microseconds kTimeToWakeCaller{50};

bool HaveSameBytes(const Tensor& a, const Tensor& b) {
  // Replies' rows are packed.
  return a.spec() == b.spec() &&
         (a.empty() || std::memcmp(a.row(0), b.row(0), a.spec().bytes()) == 0);
}

// Says when each call is due. Thread-safe. Times count from the load's start.
class Schedule {
 public:
  explicit Schedule(const LoadPlan& plan) : plan_(plan) {
    double calls = static_cast<double>(plan.calls.value_or(kEndless));
    if (plan.rate && plan.duration)
      calls = std::min(calls, std::ceil(*plan.rate * absl::ToDoubleSeconds(*plan.duration)));
    calls_ = static_cast<int64_t>(calls);
  }

  absl::Duration Now() const { return absl::FromChrono(Clock::now() - start_); }

  // Takes the next call, if there is one. It is due at the time of the `turn`th, if that is given.
  std::optional<absl::Duration> Next(std::optional<int64_t> turn = {}) {
    const absl::Duration now = Now();
    const std::lock_guard lock(mutex_);
    if (taken_ == calls_ || now >= last_sending_) return std::nullopt;
    const auto index = static_cast<double>(turn.value_or(taken_));
    ++taken_;
    if (!plan_.rate) return now;
    const double offset = plan_.jitter * std::uniform_real_distribution<>()(random_);
    return absl::Seconds((index + offset) / *plan_.rate);
  }

  // These two are for afterwards, and are zero for a closed loop.
  int64_t unsent() const { return plan_.rate ? calls_ - taken_ : 0; }
  absl::Duration span() const {
    return absl::Seconds(plan_.rate ? static_cast<double>(taken_) / *plan_.rate : 0);
  }

 private:
  static constexpr int64_t kEndless = int64_t{1} << std::numeric_limits<double>::digits;

  const LoadPlan plan_;
  const Clock::time_point start_ =
      Clock::now() + kTimeToWakeCaller * (plan_.rate ? plan_.callers : 0);
  const absl::Duration last_sending_ = plan_.duration.value_or(absl::InfiniteDuration()) +
                                       (plan_.rate ? kCatchUpTime : absl::ZeroDuration());
  int64_t calls_ = 0;

  std::mutex mutex_;
  int64_t taken_ = 0;
  std::mt19937 random_{std::random_device()()};
};

struct Timing {
  absl::Duration due;
  absl::Duration sent;
};

using LoadReply = FrameReplyOf<Answer>;

absl::StatusOr<Answer> AnswerIn(const LoadReply& frame) {
  OCULA_RETURN_IF_ERROR(frame.error);
  return frame.result.value_or(Answer{});
}

class LoadRun {
 public:
  LoadRun(const LoadPlan& plan, const Load& load, const Answer& expected)
      : plan_(plan), load_(load), expected_(expected) {}

  absl::StatusOr<Tally> Drive(std::span<const Client> clients) && {
    std::vector<std::jthread> callers;
    try {
      for (int i = 0; i < plan_.callers; ++i) {
        callers.emplace_back([this, i, &client = clients[i % clients.size()]] {
          load_.open_stream ? Stream(*load_.open_stream(client), i) : Call(client);
        });
      }
    } catch (const std::system_error& error) {
      started_.Notify();
      return Exhausted("--callers is ", plan_.callers, ", but only ", callers.size(),
                       " threads could be started: ", error.what());
    }
    const std::clock_t cpu_before = std::clock();
    schedule_ = std::make_unique<Schedule>(plan_);
    started_.Notify();
    callers.clear();
    tally_.cpu_time = absl::Seconds(std::clock() - cpu_before) / CLOCKS_PER_SEC;
    tally_.elapsed = std::max(tally_.elapsed, schedule_->span());
    tally_.unsent = schedule_->unsent();
    return std::move(tally_);
  }

 private:
  void Call(const Client& client) {
    started_.WaitForNotification();
    if (!schedule_) return;
    while (const std::optional<absl::Duration> due = schedule_->Next()) {
      const Timing timing = WaitUntil(*due);
      Count(timing, load_.call(client), expected_.results);
    }
  }

  // The streams take turns, so each has an even share of an open loop's rate.
  void Stream(LoadStream& stream, int caller) {
    stream.Send(0);
    absl::StatusOr<std::optional<LoadReply>> reply = stream.Receive();
    started_.WaitForNotification();
    if (!schedule_) return;
    std::deque<Timing> unanswered;  // Under the mutex.
    std::jthread sender([&] {
      for (int64_t id = 1; const auto due = schedule_->Next((id - 1) * plan_.callers + caller);
           ++id) {
        const Timing timing = WaitUntil(*due);
        std::unique_lock lock(mutex_);
        unanswered.push_back(timing);
        lock.unlock();
        if (!stream.Send(id)) break;
      }
      stream.CloseSending();
    });
    while (reply.ok() && (reply = stream.Receive()).ok()) {
      const std::optional<LoadReply>& next = *reply;
      if (!next) break;
      const LoadReply& frame = *next;
      std::unique_lock lock(mutex_);
      const Timing timing = unanswered.front();
      unanswered.pop_front();
      lock.unlock();
      // After a dropped frame, one follows its own twin.
      const bool is_known = frame.previous_frame_id.value_or(0) % 2 != frame.frame_id % 2;
      const absl::StatusOr<Answer> answer = AnswerIn(frame);
      const Answer own = answer.value_or(Answer{});
      Count(timing, answer,
            is_known && load_.frame_results ? load_.frame_results->at(frame.frame_id % 2)
                                            : own.results);
    }
    sender.join();
    for (const Timing& timing : unanswered)
      Count(timing, reply.ok() ? absl::AbortedError("the stream ended") : reply.status(), {});
  }

  Timing WaitUntil(absl::Duration due) const {
    std::this_thread::sleep_for(absl::ToChronoNanoseconds(due - schedule_->Now()));
    return {due, schedule_->Now()};
  }

  void Count(const Timing& timing, const absl::StatusOr<Answer>& answer,
             const std::vector<Tensor>& expected) {
    const absl::Duration ended = schedule_->Now();
    const bool differs =
        answer.ok() && !std::ranges::equal(answer->results, expected, HaveSameBytes);

    const std::lock_guard lock(mutex_);
    if (answer.ok()) {
      tally_.AddSuccess(ended - timing.due, answer->report);
    } else {
      tally_.AddFailure(ended - timing.due, answer.status());
    }
    if (differs) ++tally_.differing;
    if (plan_.rate) tally_.send_delay.Add(timing.sent - timing.due);
    tally_.elapsed = std::max(tally_.elapsed, ended);
  }

  const LoadPlan& plan_;
  const Load& load_;
  const Answer& expected_;

  absl::Notification started_;
  std::unique_ptr<Schedule> schedule_;  // Made once every thread exists, before `started_`.

  std::mutex mutex_;
  Tally tally_;
};

}  // namespace

absl::StatusOr<Tally> DriveLoad(const LoadPlan& plan, std::span<const Client> clients,
                                const Load& load, const Answer& expected) {
  return LoadRun(plan, load, expected).Drive(clients);
}

}  // namespace ocula::cli
