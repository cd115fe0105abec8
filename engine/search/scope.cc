#include "engine/search/scope.h"

#include <algorithm>
#include <map>

#include "common/status.h"

namespace ocula::engine {
namespace {

// What changes at a position.
struct Edge {
  int included = 0;
  int excluded = 0;
  const Tensor* mask = nullptr;  // One that begins here.
};

using Edges = std::map<int, Edge>;

absl::Status AddRanges(const Layout& layout, absl::string_view field,
                       const std::vector<ImageRange>& ranges, int Edge::* depth, Edges& edges) {
  for (size_t i = 0; i < ranges.size(); ++i) {
    const auto [first, end] = ranges[i];
    if (first < 0 || end < first) {
      return Invalid(field, "[", i, "] is from ", first, " to ", end,
                     "; first must be at least 0, and end at least first");
    }
    ++(edges[layout.PositionOf(first)].*depth);
    --(edges[layout.PositionOf(end)].*depth);
  }
  return absl::OkStatus();
}

absl::Status AddMask(const Layout& layout, int image, const Tensor& mask, int64_t queries,
                     Edges& edges) {
  if (mask.empty()) return absl::OkStatus();
  const std::optional<Extent> extent = layout.ExtentOf(image);
  if (!extent) return Invalid("there is a mask for image ", image, ", which does not exist");
  if (const TensorSpec needed{ElementType::kUint8, {queries, extent->rows()}};
      mask.spec() != needed) {
    return Invalid("the mask of image ", image, " is ", mask.spec().ToString(), "; it must be ",
                   needed.ToString(), ", for the queries and that image's rows");
  }
  edges[extent->first].mask = &mask;
  edges.try_emplace(extent->end);
  return absl::OkStatus();
}

}  // namespace

const Span& Scope::SpanAt(int position) const {
  return *std::ranges::upper_bound(spans, position, {},
                                   [](const Span& span) { return span.extent.end; });
}

absl::StatusOr<Scope> FindScope(const Layout& layout, const MatchFilter& filter, int64_t queries) {
  Edges edges = {{0, {.included = filter.include.empty() ? 1 : 0}}};
  OCULA_RETURN_IF_ERROR(AddRanges(layout, "include", filter.include, &Edge::included, edges));
  OCULA_RETURN_IF_ERROR(AddRanges(layout, "exclude", filter.exclude, &Edge::excluded, edges));
  for (const auto& [image, mask] : filter.masks) {
    OCULA_RETURN_IF_ERROR(AddMask(layout, image, mask, queries, edges));
  }
  for (size_t segment = 0; segment < layout.segments().size(); ++segment) {
    edges.try_emplace(layout.ExtentOfSegment(segment).end);
  }

  Scope scope;
  int included = 0, excluded = 0, mask_start = 0;
  const Tensor* mask = nullptr;
  for (auto edge = edges.begin(); edge->first < layout.rows(); ++edge) {
    const Extent extent{edge->first, std::next(edge)->first};
    included += edge->second.included;
    excluded += edge->second.excluded;
    if (mask == nullptr || extent.first - mask_start == mask->spec().columns()) {
      mask = edge->second.mask;
      mask_start = extent.first;
    }
    if (included == 0 || excluded > 0) continue;
    scope.spans.push_back(
        {layout.SegmentAt(extent.first), extent, scope.rows, mask, extent.first - mask_start});
    scope.rows += extent.rows();
    scope.has_masks |= mask != nullptr;
  }
  return scope;
}

}  // namespace ocula::engine
