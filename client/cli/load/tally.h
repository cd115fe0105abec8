// Counting a load's calls, in memory that does not grow with their number. Not thread-safe.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "ocula/report.h"

namespace ocula::cli {

// Durations, read back in milliseconds. Only count() may be asked of an empty one.
class Histogram {
 public:
  void Add(absl::Duration duration);

  int64_t count() const { return count_; }
  double mean() const { return sum_ / static_cast<double>(count_); }
  double max() const { return max_; }
  // The least duration that `percent` of them do not pass, overstated by at most 0.5% or 1 ns.
  double Percentile(double percent) const;

 private:
  std::vector<int64_t> buckets_;
  int64_t count_ = 0;
  double sum_ = 0;
  double max_ = 0;
};

struct Tally {
  struct Failures {
    std::string first_message;
    Histogram latency;
  };

  void AddSuccess(absl::Duration call_latency, const Report& report);
  void AddFailure(absl::Duration call_latency, const absl::Status& status);

  // Of the calls that succeeded.
  Histogram latency, queue, upload, compute, download;
  std::map<int, int64_t> calls_by_batch_size;
  std::map<std::string, int64_t> calls_by_device;
  int64_t differing = 0;  // Results unlike the first.

  // By code and reason.
  std::map<std::pair<absl::StatusCode, std::string>, Failures> failures;

  // In an open loop: how long after their time calls were sent, and how many never were.
  Histogram send_delay;
  int64_t unsent = 0;

  absl::Duration elapsed;
  absl::Duration cpu_time;  // This process's.
};

}  // namespace ocula::cli
