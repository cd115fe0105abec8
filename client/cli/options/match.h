#pragma once

#include "client/cli/command_line.h"
#include "ocula/match_options.h"

namespace ocula::cli {

// The options that say which rows match, for searches and for pairs.
inline void AddMatchOptions(const Command& command, MatchOptions& options) {
  command.AddChoice<Norm>("--norm", options.norm,
                          {"l2", "l2_squared", "hamming", "hamming2", "l1", "cosine"},
                          "The distance; l2 by default");
  command.Add("-k", options.k, "The most matches for each query; 1 by default");
  command.Add("--radius", options.radius, "Keep only matches at most this far");
  command.Add("--ratio", options.ratio,
              "Keep the nearest row only if it is nearer than this fraction of the next");
  command.AddFlag("--cross_check", options.cross_check, "Keep only mutual nearest rows");
}

}  // namespace ocula::cli
