#include "engine/ops/known_answers.h"

namespace ocula::engine {

std::vector<KnownAnswer> KnownAnswers() {
  std::vector<KnownAnswer> all;
  // In the order that they warm up.
  for (const auto checks :
       {FarnebackChecks, BlockChecks, MatchChecks, IntegralChecks, CascadeChecks, TemplateChecks,
        ImageChecks, GreyChecks, MorphologyChecks}) {
    for (KnownAnswer& check : checks()) all.push_back(std::move(check));
  }
  return all;
}

}  // namespace ocula::engine
