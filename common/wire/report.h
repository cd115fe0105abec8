// Reports to and from their protocol message.
#pragma once

#include "ocula/report.h"
#include "ocula/v1/report.pb.h"

namespace ocula::wire {

Report ReadReport(const v1::Report& message);
void WriteReport(const Report& report, v1::Report& message);

}  // namespace ocula::wire
