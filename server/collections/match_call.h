// A search as the server asks for it, and what comes of it.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/search/match.h"

namespace ocula::server {

struct MatchCall {
  Tensor query;
  std::vector<Tensor> train;
  std::string collection;  // If it is not empty, there is no train.
  MatchOptions options;
  MatchFilter filter;
  std::optional<int> top_images;
  bool distance_matrix = false;
};

struct MatchOutcome {
  Report report;
  std::variant<engine::MatchList, std::vector<RankedImage>, engine::DistanceMatrix> result;
  std::vector<Lease> reserved;  // For the result.
};

}  // namespace ocula::server
