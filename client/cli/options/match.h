#pragma once

#include "client/cli/command_line.h"
#include "ocula/match_options.h"

namespace ocula::cli {

// The options that say which rows match, for searches and for pairs.
inline void AddMatchOptions(const Command& command, MatchOptions& options) {
  // generated: flags MatchOptions command -ratio_across_images -ratio_per_image
  command.AddChoice<Norm>("--norm", options.norm,
                          {"l2", "l2_squared", "hamming", "hamming2", "l1", "cosine"},
                          "The distance between two rows. By default l2");
  command.Add("-k", options.k,
              "The most matches for each query: its nearest rows. From 1 to 1024. By default 1, "
              "except that a radius with neither ratio nor cross_check finds every row within it");
  command.Add(
      "--radius", options.radius,
      "Keeps only matches whose distance is at most this, so 0 finds duplicates. At least 0");
  command.Add("--ratio", options.ratio,
              "Keeps a query's nearest row only if its distance is less than this fraction of the "
              "next row's, or there is no next row. Above 0 and at most 1");
  command.AddFlag("--cross_check", options.cross_check,
                  "Keeps a query's nearest row only if this query is also nearest to that row");
  // end generated
}

}  // namespace ocula::cli
