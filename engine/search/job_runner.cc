#include "engine/search/job_runner.h"

#include <algorithm>
#include <utility>

namespace ocula::engine {

JobRunner::Pending JobRunner::Start(Planner planner, std::shared_ptr<const void> lease) const {
  const auto promise = std::make_shared<std::promise<absl::StatusOr<JobResult>>>();
  Pending pending = promise->get_future();
  setting_.submit(
      {.planner = std::move(planner),
       .on_done =
           [promise, held = std::move(lease)](absl::StatusOr<JobResult> result) mutable {
             held.reset();
             promise->set_value(std::move(result));
           },
       .context = setting_.context,
       .device = setting_.device});
  return pending;
}

absl::StatusOr<JobResult> JobRunner::Wait(Pending pending) {
  absl::StatusOr<JobResult> result = pending.get();
  if (result.ok()) AddReport(result->report);
  return result;
}

void JobRunner::AddReport(const Report& step) {
  report_.batch_size = std::max(report_.batch_size, step.batch_size);
  report_.queue_time += step.queue_time;
  report_.compile_time += step.compile_time;
  report_.upload_time += step.upload_time;
  report_.compute_time += step.compute_time;
  report_.download_time += step.download_time;
}

absl::Status JobRunner::Reserve(int64_t bytes) {
  OCULA_ASSIGN_OR_RETURN(Lease lease, setting_.context.ReserveResult(bytes));
  if (lease != nullptr) reserved_.push_back(std::move(lease));
  return absl::OkStatus();
}

Report JobRunner::TakeReport() {
  Report report = std::exchange(report_, {});
  report.device = device().description().name;
  report.batch_size = std::max(report.batch_size, 1);
  return report;
}

}  // namespace ocula::engine
