#pragma once

#include <string>

#include "client/cli/load/driver.h"

namespace ocula::cli {

struct LoadReport {
  LoadPlan plan;
  int connections = 0;
  Answer first;
  Tally tally;
};

std::string AsTable(const LoadReport& report);
std::string AsJson(const LoadReport& report);

}  // namespace ocula::cli
