#include "engine/search/pairs.h"

#include <limits>

#include "engine/core/arithmetic.h"
#include "engine/core/checks.h"

namespace ocula::engine {
namespace {

absl::Status CheckPairs(const TrainSet& train, const MatchPairsOptions& options) {
  OCULA_RETURN_IF_ERROR(match::CheckMatchOptions(options.match));
  if (options.match.ratio_across_images) {
    return Invalid("options.ratio_across_images is set, but a pair has only one train image");
  }
  OCULA_RETURN_IF_ERROR(
      CheckRange("min_matches", options.min_matches, 0, std::numeric_limits<int>::max()));
  if (options.verify) {
    OCULA_RETURN_IF_ERROR(CheckRanges(*options.verify, "verify."));
    OCULA_RETURN_IF_ERROR(CheckCanVerify(train));
  }
  return match::CheckNormSuits(options.match.norm, train.spec.type,
                               absl::StrCat(train.name, " is ", train.spec.ToString()));
}

}  // namespace

absl::Status MatchPairs(const TrainSet& train, const MatchPairsOptions& options, JobRunner& runner,
                        const DeliverPairs& deliver) {
  OCULA_RETURN_IF_ERROR(CheckPairs(train, options));
  OCULA_ASSIGN_OR_RETURN(PairList list, PairList::Open(options, train));
  const match::Metric metric(train.is_byte_valued ? ElementType::kUint8 : train.spec.type,
                             Narrow(train.spec.columns()), options.match.norm);
  return MatchEachPair(train, metric, options, std::move(list), nullptr, runner,
                       [&](PairResults results) {
                         runner.TakeReserved();  // Sending it reserves it again.
                         return deliver(std::move(results));
                       });
}

}  // namespace ocula::engine
