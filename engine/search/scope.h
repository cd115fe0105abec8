// The rows that a request's ranges leave, and their masks.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/search/layout.h"
#include "ocula/match_options.h"

namespace ocula::engine {

// Consecutive rows of one segment, which one mask covers or none.
struct Span {
  size_t segment = 0;
  Extent extent;
  int column = 0;  // How many of the scope's rows come before it.
  const Tensor* mask = nullptr;
  int mask_column = 0;
};

struct Scope {
  // The span of a position that is in the scope.
  const Span& SpanAt(int position) const;

  std::vector<Span> spans;  // In order of position.
  int rows = 0;
  bool has_masks = false;
};

// Validates the filter, which must outlive the scope.
absl::StatusOr<Scope> FindScope(const Layout& layout, const MatchFilter& filter, int64_t queries);

}  // namespace ocula::engine
