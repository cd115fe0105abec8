// proto/ocula/v1/match.proto gives each option's meaning and limits. Enums have its values.
#pragma once

namespace ocula {

enum class Norm { kL2 = 1, kL2Squared, kHamming };

struct MatchOptions {
  Norm norm = Norm::kL2;
  int k = 1;
};

}  // namespace ocula
