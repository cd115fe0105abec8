// Matching's messages to and from the engine's terms. The tensors view their requests' bytes.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/search/match.h"
#include "engine/search/pairs.h"

namespace ocula::v1 {
class MatchPairsRequest;
class MatchPairsResponse;
class MatchRequest;
class MatchResponse;
}  // namespace ocula::v1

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
};

absl::StatusOr<MatchCall> ReadMatchCall(const std::shared_ptr<const v1::MatchRequest>& request);
void WriteMatchOutcome(const MatchOutcome& outcome, v1::MatchResponse& response);

absl::StatusOr<MatchPairsOptions> ReadPairsOptions(const v1::MatchPairsRequest& request);
void WritePairResults(const engine::PairResults& results, v1::MatchPairsResponse& response);

}  // namespace ocula::server
