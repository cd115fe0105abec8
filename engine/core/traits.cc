#include "engine/core/traits.h"

#include "common/status.h"

namespace ocula::engine {

absl::Duration DeviceTraits::TimeFor(double work) const {
  constexpr absl::Duration kLatency = absl::Microseconds(10);
  return kLatency + absl::Seconds(work / (work_per_second * compute_units));
}

absl::Status Limits::CheckRows(absl::string_view field, int64_t rows) const {
  if (rows <= max_rows) return absl::OkStatus();
  return Exhausted(field, " has ", rows, " rows; max_rows is ", max_rows);
}

absl::Status Limits::CheckReply(int64_t bytes) const {
  if (bytes <= max_reply_bytes) return absl::OkStatus();
  return Exhausted("the reply would take ", bytes, " bytes; max_reply_bytes is ", max_reply_bytes);
}

absl::Status Limits::CheckTime(absl::Duration estimate) const {
  if (estimate <= max_compute_time) return absl::OkStatus();
  return Exhausted("the request would compute for about ",
                   absl::FormatDuration(absl::Ceil(estimate, absl::Milliseconds(1))),
                   "; max_compute_time is ", absl::FormatDuration(max_compute_time));
}

}  // namespace ocula::engine
