#include "engine/schedule/batcher.h"

#include <algorithm>

#include "engine/core/device.h"

namespace ocula::engine {

using enum JobLength;

// A turn lasts from a quantum behind to a quantum ahead, which is one slice.
Batcher::Batcher(const BatchLimits& limits, int64_t share_bytes)
    : limits_(limits),
      share_bytes_(share_bytes),
      time_(absl::ToChronoNanoseconds(limits.slice_time / 2)) {}

bool Batcher::IsFullFor(Caller caller) const {
  return size() >= limits_.max_queue_size && !places_.WhoGivesWay(caller, 1);
}

std::optional<PlannedJob> Batcher::MakeRoomFor(Caller caller) {
  if (size() < limits_.max_queue_size) return std::nullopt;
  const std::optional<Caller> greediest = places_.WhoGivesWay(caller, 1);
  for (Jobs* jobs : {&long_, &held_, &short_}) {
    const auto newest = std::find_if(jobs->rbegin(), jobs->rend(), [&](const PlannedJob& job) {
      return job.caller() == greediest;
    });
    if (newest == jobs->rend()) continue;
    PlannedJob displaced = Remove(*jobs, std::prev(newest.base()));
    Settle();
    return displaced;
  }
  return std::nullopt;
}

void Batcher::Add(PlannedJob job, Clock::time_point now) {
  time_.AdvanceTo(now);
  places_.Add(job.caller(), 1);
  // A long job may have to wait for memory, so it gets no turn until it has started.
  const JobLength length = job.estimate > longest_short_job() ? kLong : kShort;
  if (length == kShort) time_.Want(job.caller());
  waiting(length).push_back(std::move(job));
  Settle();
}

void Batcher::Hold(PlannedJob job) {
  places_.Add(job.caller(), 1);
  held_.push_back(std::move(job));
}

PlannedJob Batcher::Remove(Jobs& jobs, Jobs::iterator job) {
  places_.Add(job->caller(), -1);
  if (&jobs == &short_) time_.Release(job->caller());
  PlannedJob removed = std::move(*job);
  jobs.erase(job);
  return removed;
}

void Batcher::RemoveIf(Jobs& jobs, std::vector<PlannedJob>& removed,
                       const std::function<bool(const PlannedJob&)>& is_chosen) {
  for (auto next = jobs.begin(); next != jobs.end();) {
    if (const auto job = next++; is_chosen(*job)) removed.push_back(Remove(jobs, job));
  }
}

std::vector<PlannedJob> Batcher::TakeHeld(const std::function<bool(const Plan&)>& is_chosen) {
  std::vector<PlannedJob> chosen;
  RemoveIf(held_, chosen, [&](const PlannedJob& job) { return is_chosen(job.plan); });
  return chosen;
}

std::vector<PlannedJob> Batcher::TakeAbandoned(Clock::time_point now) {
  std::vector<PlannedJob> abandoned;
  for (Jobs* jobs : {&short_, &long_, &held_}) {
    RemoveIf(*jobs, abandoned,
             [now](const PlannedJob& job) { return job.job.context.IsAbandoned(now); });
  }
  if (!abandoned.empty()) Settle();
  return abandoned;
}

std::vector<PlannedJob> Batcher::TakeAll() {
  std::vector<PlannedJob> all;
  for (Jobs* jobs : {&short_, &long_, &held_})
    RemoveIf(*jobs, all, [](const PlannedJob& /*job*/) { return true; });
  Settle();
  return all;
}

Batcher::Load Batcher::LoadOf(JobLength length, std::optional<Caller> caller) const {
  Load load;
  for (const auto& [ticket, each] : started_) {
    if (each.length != length ||
        (caller && std::ranges::count(each.members, *caller, &DeviceTime::Member::caller) == 0))
      continue;
    load = {load.batches + 1, load.bytes + each.bytes, load.estimate + each.estimate};
  }
  return load;
}

// The pool rounds a workspace up.
int64_t Batcher::BytesOf(int64_t workspace_bytes) const {
  return std::min(workspace_bytes + workspace_bytes / 4, share_bytes_);
}

int64_t Batcher::FreeBytes() const {
  return kWorkspaceShares * share_bytes_ - LoadOf(kShort).bytes - LoadOf(kLong).bytes;
}

bool Batcher::MayStart(JobLength length, const PlannedJob& job) const {
  const int64_t bytes = BytesOf(job.plan.workspace_bytes);
  if (bytes > FreeBytes()) return false;
  const Load all = LoadOf(length), own = LoadOf(length, job.caller());
  if (length == kLong) {
    // One share stays for short jobs. A second job fills the first's gaps, but must leave a share
    // for another caller's.
    if (all.bytes + bytes > (kWorkspaceShares - 1) * share_bytes_) return false;
    return own.batches == 0 || (all.batches == 1 && own.bytes + bytes <= share_bytes_);
  }
  if (turn_ && turn_ != job.caller() && LoadOf(kLong, turn_).batches > 0) return false;
  // A batch cannot be interrupted, so a newcomer must find little ahead of it.
  return all.estimate < longest_short_job() || (own.batches == 0 && !time_.IsAhead(job.caller()));
}

void Batcher::Settle() {
  turn_ = LoadOf(kLong).batches > 0 ? std::optional(time_.PassTurn()) : std::nullopt;
  for (const JobLength length : {kShort, kLong}) {
    const int queues = length == kLong ? limits_.long_queues : limits_.short_queues;
    can_take_[static_cast<size_t>(length)] =
        LoadOf(length).batches < queues &&
        std::ranges::any_of(
            waiting(length), [&](const PlannedJob& job) { return MayStart(length, job); });
  }
}

void Batcher::Gather(Taken& taken) {
  const Caller first = taken.batch[0].caller();
  const Clock::duration first_time = time_.VirtualTimeOf(first);
  const std::string signature = taken.batch[0].plan.signature;
  const int64_t free_bytes = FreeBytes();
  int64_t bytes = taken.batch[0].plan.workspace_bytes;
  absl::Duration estimate = taken.batch[0].estimate;
  const absl::Duration quantum = limits_.slice_time / 2;
  RemoveIf(short_, taken.batch, [&](const PlannedJob& job) {
    if (std::ssize(taken.batch) >= limits_.max_batch_size || job.plan.signature != signature)
      return false;
    const int64_t with_it = bytes + job.plan.workspace_bytes;
    // A caller that is well ahead may come along, but not hold the first up for long.
    const bool is_ahead =
        absl::FromChrono(time_.VirtualTimeOf(job.caller()) - first_time) >= quantum;
    if (with_it > limits_.max_batch_bytes || BytesOf(with_it) > free_bytes ||
        estimate + job.estimate > (is_ahead ? quantum : longest_short_job())) {
      return false;
    }
    bytes = with_it;
    estimate += job.estimate;
    time_.Want(job.caller());
    return true;
  });
}

Batcher::Taken Batcher::Take(JobLength length, Clock::time_point now) {
  time_.AdvanceTo(now);
  Taken taken{.abandoned = TakeAbandoned(now)};
  Settle();
  if (!CanTake(length)) return taken;
  Jobs& jobs = waiting(length);
  auto first = jobs.end();
  Clock::duration least = Clock::duration::max();
  for (auto job = jobs.begin(); job != jobs.end(); ++job) {
    const Clock::duration used = time_.VirtualTimeOf(job->caller());
    if (used >= least || !MayStart(length, *job)) continue;
    least = used;
    first = job;
  }
  time_.Want(first->caller());
  taken.batch.push_back(Remove(jobs, first));
  if (length == kShort) Gather(taken);

  taken.ticket = ++last_ticket_;
  Started& started = started_[taken.ticket] = {length};
  for (const PlannedJob& job : taken.batch) {
    started.bytes += job.plan.workspace_bytes;
    started.estimate += job.estimate;
  }
  started.bytes = BytesOf(started.bytes);
  // No job is free, whatever its estimate.
  const absl::Duration least_cost = absl::Microseconds(10);
  const absl::Duration whole = started.estimate + least_cost * std::ssize(taken.batch);
  for (const PlannedJob& job : taken.batch)
    started.members.push_back({job.caller(), absl::FDivDuration(job.estimate + least_cost, whole)});
  Resume(taken.ticket, now);
  return taken;
}

void Batcher::Pause(Ticket ticket, Clock::time_point now) {
  time_.AdvanceTo(now);
  time_.Stop(ticket);
  Settle();
}

void Batcher::Resume(Ticket ticket, Clock::time_point now) {
  time_.AdvanceTo(now);
  time_.Start(ticket, started_.at(ticket).members);
  Settle();
}

void Batcher::Finish(Ticket ticket, Clock::time_point now) {
  time_.AdvanceTo(now);
  time_.Stop(ticket);
  for (const auto& [caller, part] : started_.at(ticket).members) time_.Release(caller);
  started_.erase(ticket);
  Settle();
}

}  // namespace ocula::engine
