#pragma once

#include "client/cli/command_line.h"
#include "ocula/cascade_options.h"

namespace ocula::cli {

// Adds the cascade's file, as the next positional argument, and the options of the search.
inline void AddDetectOptions(const Command& command, Path& cascade, DetectOptions& options) {
  command.Add("cascade", cascade, "One of OpenCV's Haar or LBP cascades, as XML").Required();
  command.Add("--scale_factor", options.scale_factor, "From one size of box to the next");
  command.Add("--min_neighbors", options.min_neighbors,
              "A box needs more candidates than this; 0 lists the candidates");
  command.Add("--min_size", options.min_size, "Of a box");
  command.Add("--max_size", options.max_size, "Of a box");
}

}  // namespace ocula::cli
