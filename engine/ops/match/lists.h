// Reads the two tensors that a selection leaves: the counts of its lists, and their places.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/ops/match/neighbours.h"
#include "ocula/tensor.h"

namespace ocula::engine::match {

// Where each counted list starts if none has a spare place, and where the last ends.
std::vector<int64_t> StartsOfLists(const Tensor& counts);

// Whether every row that a first try counted has a place.
bool ListsAreWhole(const Tensor& counts, const Tensor& places);

// These merge each query's lists. `k` is at least the selection's.
Neighbours ReadNearest(const Tensor& counts, const Tensor& places, int k);
Neighbours ReadWithin(const Tensor& counts, const Tensor& places);

}  // namespace ocula::engine::match
