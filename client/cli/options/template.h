#pragma once

#include "client/cli/command_line.h"
#include "ocula/template_options.h"

namespace ocula::cli {

inline void AddTemplateOptions(const Command& command, TemplateOptions& options) {
  // generated: flags TemplateOptions command method keep_channels
  command.AddChoice<TemplateMethod>(
      "--method", options.method,
      {"sqdiff", "sqdiff_normed", "ccorr", "ccorr_normed", "ccoeff", "ccoeff_normed"},
      "How a window is scored. By default ccoeff_normed");
  command.AddFlag("--keep_channels", options.keep_channels,
                  "Compares the channels as they are, as OpenCV does, so their numbers must agree");
  // end generated
}

inline void AddPeakOptions(const Command& group, PeakOptions& options) {
  // generated: flags PeakOptions group
  group.Add("--max_count", options.max_count,
            "How many of the best peaks. From 1 to 100000. By default 1, or with a threshold 1000, "
            "and then a warning if there are more");
  group.Add("--threshold", options.threshold, "The worst score to keep. A number");
  group.Add(
      "--radius", options.radius,
      "The distance on each axis within which a better score suppresses a position. Each side from "
      "0 to 65535, in pixels. By default half of the template's size, and at least 1");
  group.Add("--scales", options.scales,
            "The least and the greatest size to look for the template at, as multiples of its own. "
            "From 0.1 to 10. By default only 1");
  group.Add("--angles", options.angles,
            "The least and the greatest angle to look for it at, anticlockwise. From -360 to 360, "
            "in degrees. By default only 0");
  group.Add("--scale_step", options.scale_step,
            "What is added to each scale to get the next. From 0.001 to 10. By default they grow "
            "by a ratio that moves the template's corners by 3 pixels, within 3% and 15%");
  group.Add("--angle_step", options.angle_step,
            "The same for angles. From 0.01 to 360, in degrees. By default it moves the corners as "
            "far, within 2 and 10 degrees");
  // end generated
}

}  // namespace ocula::cli
