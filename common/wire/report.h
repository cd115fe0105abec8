// Reports and durations to and from their protocol messages.
#pragma once

#include "ocula/report.h"
#include "ocula/v1/report.pb.h"

namespace ocula::wire {

absl::Duration ReadDuration(const google::protobuf::Duration& message);
void WriteDuration(absl::Duration duration, google::protobuf::Duration& message);

using Scales = google::protobuf::RepeatedPtrField<v1::Scale>;
std::vector<Scale> ReadScales(const Scales& messages);

Report ReadReport(const v1::Report& message);
void WriteReport(const Report& report, v1::Report& message);

}  // namespace ocula::wire
