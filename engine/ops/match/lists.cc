#include "engine/ops/match/lists.h"

#include <algorithm>
#include <memory>
#include <utility>

namespace ocula::engine::match {
namespace {

// Downloads are aligned for any type.
std::span<const int32_t> CountsOf(const Tensor& counts, int64_t slice) {
  return {reinterpret_cast<const int32_t*>(counts.row(slice)),
          static_cast<size_t>(counts.spec().columns())};
}

const Neighbour* PlacesOf(const Tensor& places) {
  return reinterpret_cast<const Neighbour*>(places.row(0));
}

// Zero if each list has just the places that it fills.
int64_t ListPlaces(const Tensor& places) {
  return places.shape().size() > 1 ? places.spec().row_bytes() / int64_t{sizeof(Neighbour)} : 0;
}

// Each slice's list is in order, so only their heads are compared, and most rows are never read.
Neighbours MergeNearest(const Tensor& counts, const Tensor& places, int k) {
  using List = std::span<const Neighbour>;
  const Neighbour* next = PlacesOf(places);
  Neighbours::Builder merged;
  std::vector<List> lists;
  for (int64_t query = 0; query < counts.spec().columns(); ++query, lists.clear()) {
    for (int64_t slice = 0; slice < counts.spec().rows(); ++slice, next += ListPlaces(places)) {
      if (const int count = CountsOf(counts, slice)[query]; count > 0)
        lists.emplace_back(next, count);
    }
    for (int taken = 0; taken < k && !lists.empty(); ++taken) {
      const auto best =
          std::ranges::min_element(lists, kIsNearer, [](List list) { return list.front(); });
      merged.Add(best->first(1));
      *best = best->subspan(1);
      if (best->empty()) lists.erase(best);
    }
    merged.EndList(k);
  }
  return std::move(merged).Finish();
}

}  // namespace

std::vector<int64_t> StartsOfLists(const Tensor& counts) {
  std::vector<int64_t> starts = {0};
  for (int64_t query = 0; query < counts.spec().columns(); ++query) {
    for (int64_t slice = 0; slice < counts.spec().rows(); ++slice) {
      starts.push_back(starts.back() + CountsOf(counts, slice)[query]);
    }
  }
  return starts;
}

bool ListsAreWhole(const Tensor& counts, const Tensor& places) {
  return std::ranges::max(counts.ToVector<int32_t>()) <= ListPlaces(places);
}

Neighbours ReadNearest(const Tensor& counts, const Tensor& places, int k) {
  if (counts.spec().rows() > 1) return MergeNearest(counts, places, k);
  return {CountsOf(counts, 0), PlacesOf(places), ListPlaces(places),
          std::make_shared<const std::pair<Tensor, Tensor>>(counts, places)};
}

Neighbours ReadWithin(const Tensor& counts, const Tensor& places) {
  const int64_t list_places = ListPlaces(places);
  const Neighbour* list = PlacesOf(places);
  Neighbours::Builder merged;
  for (int64_t query = 0; query < counts.spec().columns(); ++query) {
    for (int64_t slice = 0; slice < counts.spec().rows(); ++slice) {
      const int64_t count = CountsOf(counts, slice)[query];
      merged.Add({list, list + count});
      list += list_places > 0 ? list_places : count;
    }
    merged.EndList(Neighbours::kAll);
  }
  return std::move(merged).Finish();
}

}  // namespace ocula::engine::match
