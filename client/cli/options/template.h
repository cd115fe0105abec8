#pragma once

#include "client/cli/command_line.h"
#include "ocula/template_options.h"

namespace ocula::cli {

inline void AddTemplateMethod(const Command& command, TemplateMethod& method) {
  command.AddChoice<TemplateMethod>(
      "--method", method,
      {"sqdiff", "sqdiff_normed", "ccorr", "ccorr_normed", "ccoeff", "ccoeff_normed"},
      "ccoeff_normed by default");
}

inline void AddPeakOptions(const Command& group, PeakOptions& peaks) {
  group.Add("--max_count", peaks.max_count, "1 by default, or 1000 with a threshold");
  group.Add("--threshold", peaks.threshold, "The worst score to keep");
  group.Add("--radius", peaks.radius,
            "A peak beats all within this distance; half the template by default");
}

}  // namespace ocula::cli
