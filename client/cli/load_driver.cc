#include "client/cli/load_driver.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>
#include <ctime>
#include <limits>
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

  // Takes the next call, if there is one.
  std::optional<absl::Duration> Next() {
    const absl::Duration now = Now();
    const std::lock_guard lock(mutex_);
    if (taken_ == calls_ || now >= last_sending_) return std::nullopt;
    const auto index = static_cast<double>(taken_++);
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

class Run {
 public:
  Run(const LoadPlan& plan, const LoadCall& call, const Answer& expected)
      : plan_(plan), call_(call), expected_(expected) {}

  absl::StatusOr<Tally> Drive(std::span<const Client> clients) && {
    std::vector<std::jthread> callers;
    try {
      for (int i = 0; i < plan_.callers; ++i) {
        callers.emplace_back([this, &client = clients[i % clients.size()]] { Call(client); });
      }
    } catch (const std::system_error& error) {
      started_.Notify();
      return Exhausted("--callers is ", plan_.callers, ", but only ", callers.size(),
                       " threads could be started: ", error.what());
    }
    const std::clock_t cpu_before = std::clock();
    const Schedule& schedule = schedule_.emplace(plan_);
    started_.Notify();
    callers.clear();
    tally_.cpu_time = absl::Seconds(std::clock() - cpu_before) / CLOCKS_PER_SEC;
    tally_.elapsed = std::max(tally_.elapsed, schedule.span());
    tally_.unsent = schedule.unsent();
    return std::move(tally_);
  }

 private:
  void Call(const Client& client) {
    started_.WaitForNotification();
    if (!schedule_) return;
    while (const std::optional<absl::Duration> due = schedule_->Next()) {
      std::this_thread::sleep_for(absl::ToChronoNanoseconds(*due - schedule_->Now()));
      const absl::Duration sent = schedule_->Now();
      const absl::StatusOr<Answer> answer = call_(client);
      const absl::Duration ended = schedule_->Now();
      const bool differs =
          answer.ok() && !std::ranges::equal(answer->results, expected_.results, HaveSameBytes);

      const std::lock_guard lock(mutex_);
      if (answer.ok()) {
        tally_.AddSuccess(ended - *due, answer->report);
      } else {
        tally_.AddFailure(ended - *due, answer.status());
      }
      if (differs) ++tally_.differing;
      if (plan_.rate) tally_.send_delay.Add(sent - *due);
      tally_.elapsed = std::max(tally_.elapsed, ended);
    }
  }

  const LoadPlan& plan_;
  const LoadCall& call_;
  const Answer& expected_;

  absl::Notification started_;
  std::optional<Schedule> schedule_;  // Made once every thread exists, before `started_`.

  std::mutex mutex_;
  Tally tally_;
};

}  // namespace

absl::StatusOr<Tally> DriveLoad(const LoadPlan& plan, std::span<const Client> clients,
                                const LoadCall& call, const Answer& expected) {
  return Run(plan, call, expected).Drive(clients);
}

}  // namespace ocula::cli
