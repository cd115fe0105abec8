#pragma once

#include <vector>

#include "engine/core/job.h"

namespace ocula::engine {

// Jobs that between them launch the kernels of every operation's commonest requests, with answers
// that follow from how their inputs are made.
std::vector<KnownAnswer> KnownAnswers();

// Each folder's, from its known_answer.cc.
std::vector<KnownAnswer> BlockChecks();
std::vector<KnownAnswer> CascadeChecks();
std::vector<KnownAnswer> FarnebackChecks();
std::vector<KnownAnswer> GreyChecks();
std::vector<KnownAnswer> ImageChecks();
std::vector<KnownAnswer> IntegralChecks();
std::vector<KnownAnswer> MatchChecks();
std::vector<KnownAnswer> MorphologyChecks();
std::vector<KnownAnswer> TemplateChecks();

}  // namespace ocula::engine
