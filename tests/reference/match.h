// Matching as the protocol defines it, by comparing everything with everything.
#pragma once

#include <vector>

#include "ocula/match_options.h"
#include "ocula/tensor.h"

namespace ocula::reference {

struct Match {
  int query = 0;
  double sum = 0;  // Before any root.
  int image = 0;
  int row = 0;

  float Distance(Norm norm) const;
  auto operator<=>(const Match&) const = default;
};

// For each query, every row that it may match, nearest first.
std::vector<std::vector<Match>> RankRows(const Tensor& query, const std::vector<Tensor>& train,
                                         Norm norm, const MatchFilter& filter = {});

std::vector<Match> FindMatches(const Tensor& query, const std::vector<Tensor>& train,
                               const MatchOptions& options, const MatchFilter& filter = {});

}  // namespace ocula::reference
