#include "client/cli/load/tally.h"

#include <algorithm>
#include <cmath>

#include "ocula/error_reason.h"

namespace ocula::cli {
namespace {

// Bucket i holds the durations up to kLeastMilliseconds * kGrowth^i.
constexpr double kLeastMilliseconds = 1e-6;
constexpr double kGrowth = 1.005;

}  // namespace

void Histogram::Add(absl::Duration duration) {
  const double milliseconds = absl::ToDoubleMilliseconds(duration);
  const auto bucket = static_cast<size_t>(
      std::ceil(std::log(std::max(milliseconds / kLeastMilliseconds, 1.0)) / std::log(kGrowth)));
  if (bucket >= buckets_.size()) buckets_.resize(bucket + 1);
  ++buckets_[bucket];
  ++count_;
  sum_ += milliseconds;
  max_ = std::max(max_, milliseconds);
}

double Histogram::Percentile(double percent) const {
  const double wanted = percent * static_cast<double>(count_) / 100;
  int64_t passed = 0;
  for (size_t bucket = 0; bucket < buckets_.size(); ++bucket) {
    passed += buckets_[bucket];
    if (static_cast<double>(passed) >= wanted)
      return std::min(max_, kLeastMilliseconds * std::pow(kGrowth, bucket));
  }
  return max_;
}

void Tally::AddSuccess(absl::Duration call_latency, const Report& report) {
  latency.Add(call_latency);
  queue.Add(report.queue_time);
  upload.Add(report.upload_time);
  compute.Add(report.compute_time);
  download.Add(report.download_time);
  ++calls_by_batch_size[report.batch_size];
  ++calls_by_device[report.device];
}

void Tally::AddFailure(absl::Duration call_latency, const absl::Status& status) {
  const auto [kind, is_first] = failures.try_emplace({status.code(), ReasonOf(status)});
  if (is_first) kind->second.first_message = std::string(status.message());
  kind->second.latency.Add(call_latency);
}

}  // namespace ocula::cli
