#include "engine/search/photos.h"

#include <algorithm>
#include <deque>

#include "absl/container/flat_hash_map.h"
#include "engine/core/arithmetic.h"
#include "engine/core/checks.h"
#include "engine/ops/features/step.h"
#include "engine/ops/match/select.h"
#include "engine/pipeline/run.h"
#include "engine/search/match.h"

namespace ocula::engine {
namespace {

// Each of a query's descriptors votes for the images of its nearest rows, by how much nearer each
// is than the last of them (Jégou et al., "Exploiting descriptor distances for precise image
// search"). So near-duplicates take nothing from each other.
absl::StatusOr<std::vector<int>> Shortlist(const Tensor& query, const TrainSet& train,
                                           const SearchOptions& options, JobRunner& runner) {
  const size_t count = std::max(options.candidates, options.top);
  // Enough for every image that is wanted to get a vote, even if all are copies of one.
  const int voters = std::clamp<int>(options.top, 16, match::kMaxK);
  // With more twins than voters, only being among the nearest tells them from the rest.
  constexpr double kLeastVote = 0.01;
  std::vector<int> images = train.layout->images();
  if (images.size() <= count) return images;
  OCULA_ASSIGN_OR_RETURN(
      const std::vector<MatchList> lists,
      FindMatches({query}, train, {.norm = options.norm, .k = voters}, {}, runner));
  const MatchList& nearest = lists[0];
  absl::flat_hash_map<int, double> votes(std::min<size_t>(images.size(), nearest.size()));
  for (int64_t first = 0, end = 0; first < nearest.size(); first = end) {
    while (end < nearest.size() && nearest.queries[end] == nearest.queries[first]) ++end;
    const double last = nearest.distances[end - 1];
    const auto own = nearest.images.begin() + first;
    for (int64_t i = first; i < end; ++i) {
      if (std::find(own, own + (i - first), nearest.images[i]) != own + (i - first)) continue;
      const double lead = last > 0 ? 1 - nearest.distances[i] / last : 1;
      votes[nearest.images[i]] += lead * lead + kLeastVote * kLeastVote;
    }
  }
  std::vector<std::pair<double, int>> ranked;
  ranked.reserve(votes.size());
  for (const auto& [image, its_votes] : votes) ranked.emplace_back(-its_votes, image);
  images.resize(std::min(count, ranked.size()));
  std::ranges::nth_element(ranked, ranked.begin() + std::ssize(images));
  for (size_t i = 0; i < images.size(); ++i) images[i] = ranked[i].second;
  std::ranges::sort(images);
  return images;
}

}  // namespace

absl::StatusOr<std::vector<Features>> FindFeatures(const std::vector<NamedTensor>& images,
                                                   const FeatureOptions& options,
                                                   JobRunner& runner) {
  constexpr size_t kImagesAhead = 3;
  std::vector<Features> all;
  std::deque<JobRunner::Pending> started;
  while (all.size() < images.size()) {
    if (const size_t next = all.size() + started.size();
        next < images.size() && started.size() < kImagesAhead) {
      started.push_back(runner.Start(PlannerOf(
          features::FeaturesStep({images[next].name, images[next].tensor}, {}, {}, options))));
      continue;
    }
    OCULA_ASSIGN_OR_RETURN(const JobResult result, runner.Wait(std::move(started.front())));
    started.pop_front();
    const TensorSpec& image = images[all.size()].tensor.spec();
    const Tensor &keypoints = result.tensors[0], &descriptors = result.tensors[1];
    OCULA_RETURN_IF_ERROR(runner.Reserve(keypoints.spec().bytes() + descriptors.spec().bytes()));
    all.push_back({keypoints.Clone(),
                   descriptors.Clone(),
                   {Narrow(image.columns()), Narrow(image.rows())},
                   options});
  }
  return all;
}

absl::StatusOr<std::vector<SearchHit>> SearchImages(const Features& query, const TrainSet& train,
                                                    const SearchOptions& options,
                                                    JobRunner& runner) {
  OCULA_RETURN_IF_ERROR(CheckRanges(options, "options."));
  OCULA_RETURN_IF_ERROR(CheckCanVerify(train));
  OCULA_RETURN_IF_ERROR(CheckQuery(query.descriptors.spec(), train, options.norm, runner.limits()));
  std::vector<SearchHit> hits;
  if (query.descriptors.empty() || train.layout->rows() == 0) return hits;
  OCULA_ASSIGN_OR_RETURN(std::vector<int> candidates,
                         Shortlist(query.descriptors, train, options, runner));
  const MatchPairsOptions matching{.match = {.norm = options.norm, .ratio = options.ratio},
                                   .verify = options.verify,
                                   .counts_only = true};
  OCULA_RETURN_IF_ERROR(MatchInEach(
      query, train, std::move(candidates), matching, {}, runner, [&hits](const PairMatches& pair) {
        const Geometry& geometry = pair.geometry;
        if (geometry.matrix)
          hits.push_back({pair.images.train_image, "", pair.match_count, geometry.inlier_count,
                          *geometry.matrix});
        return absl::OkStatus();
      }));
  std::ranges::sort(hits, {},
                    [](const SearchHit& hit) { return std::pair(-hit.inliers, hit.image); });
  hits.resize(std::min<size_t>(hits.size(), options.top));
  return hits;
}

}  // namespace ocula::engine
