#include "engine/schedule/batcher.h"

namespace ocula::engine {
namespace {

bool IsAbandoned(const Job& job, Clock::time_point now) {
  return job.deadline <= now || (job.is_cancelled && job.is_cancelled());
}

}  // namespace

Batcher::Taken Batcher::Take(Clock::time_point now) {
  Taken taken;
  int64_t batch_bytes = 0;
  const auto joins = [&](const Plan& plan) {
    return taken.batch.empty() || (std::ssize(taken.batch) < limits_.max_batch_size &&
                                   batch_bytes + plan.workspace_bytes <= limits_.max_batch_bytes &&
                                   plan.signature == taken.batch.front().plan.signature);
  };
  for (auto job = waiting_.begin(); job != waiting_.end();) {
    if (IsAbandoned(job->job, now)) {
      taken.abandoned.push_back(std::move(*job));
    } else if (joins(job->plan)) {
      batch_bytes += job->plan.workspace_bytes;
      taken.batch.push_back(std::move(*job));
    } else {
      ++job;
      continue;
    }
    job = waiting_.erase(job);
  }
  return taken;
}

}  // namespace ocula::engine
