#pragma once

#include "client/cli/command_line.h"
#include "ocula/cascade_options.h"

namespace ocula::cli {

// Adds the cascade's file, as the next positional argument, and the options of the search.
inline void AddDetectOptions(const Command& command, Path& cascade, DetectOptions& options) {
  command.Add("cascade", cascade, "One of OpenCV's Haar or LBP cascades, as XML").Required();
  // generated: flags DetectOptions command -channel_order
  command.Add("--scale_factor", options.scale_factor,
              "Each size of box that is tried is this many times the last. From 1.001 to 1000");
  command.Add("--min_neighbors", options.min_neighbors,
              "Similar candidates become one box, their mean, if there are more of them than this, "
              "and 0 returns the candidates themselves. At least 0");
  command.Add("--min_size", options.min_size,
              "Boxes that are narrower or lower are not tried. Each side at least 0, in pixels. By "
              "default 0x0");
  command.Add("--max_size", options.max_size,
              "Boxes that are wider or higher are not tried. In pixels. By default 0x0");
  // end generated
}

}  // namespace ocula::cli
