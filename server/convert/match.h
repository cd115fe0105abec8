// Matching's messages to and from the engine's terms. The tensors view their requests' bytes.
#pragma once

#include "common/wire/zero_copy.h"
#include "engine/search/pairs.h"
#include "server/collections/match_call.h"

namespace ocula::v1 {
class MatchPairsRequest;
}  // namespace ocula::v1

namespace ocula::server {

absl::StatusOr<MatchCall> ReadMatchCall(const wire::ZeroCopyMessage& request);
wire::ZeroCopyMessage MatchReply(MatchOutcome outcome);

absl::StatusOr<MatchPairsOptions> ReadPairsOptions(
    const wire::ZeroCopy<v1::MatchPairsRequest>& request);
wire::ZeroCopyMessage PairsReply(engine::PairResults results);

}  // namespace ocula::server
