#include "engine/search/pair_matcher.h"

#include <algorithm>
#include <deque>
#include <map>

#include "common/status.h"
#include "engine/core/arithmetic.h"
#include "engine/ops/match/bounds.h"
#include "engine/ops/match/matches.h"
#include "engine/ops/match/select.h"
#include "engine/ops/verify/verify.h"
#include "engine/search/device_rows.h"
#include "engine/search/match.h"

namespace ocula::engine {
namespace {

constexpr size_t kJobsAhead = 3;
constexpr size_t kMaxJobPairs = 256;
// Within what a stock gRPC client receives, unless one pair is larger.
constexpr int64_t kMaxReplyBytes = int64_t{3} << 20;
constexpr int64_t kReplyBytesPerPair = 256;
// Short enough that others' jobs get their turn.
constexpr absl::Duration kJobTime = absl::Milliseconds(5);
constexpr int64_t kMaxRememberedBytes = int64_t{32} << 20;

// The pairs of one job, and of one reply.
struct Batch {
  std::vector<PlacedPair> pairs;
  std::set<size_t> segments;
  bool is_one_job = true;  // Otherwise it is one pair, which takes an ordinary search.
  JobRunner::Pending job;
};

// Each image's x and y, packed.
using Places = std::map<int, Tensor>;

bool HasRows(const PlacedPair& pair) { return pair.query.rows() > 0 && pair.train.rows() > 0; }

Tensor PlacesOf(const Tensor& keypoints) {
  std::vector<float> places = keypoints.ToVector<float>();
  const int64_t count = keypoints.spec().rows();
  for (int64_t i = 0; i < 2 * count; ++i) places[i] = places[i / 2 * kKeypointColumns + i % 2];
  places.resize(2 * count);
  places.shrink_to_fit();
  return *Tensor::FromVector({2 * count}, std::move(places));
}

class PairMatcher {
 public:
  PairMatcher(const TrainSet& train, const match::Metric& metric, const MatchPairsOptions& options,
              const OuterQuery* query, JobRunner& runner)
      : train_(train),
        options_(options),
        k_(options.match.k.value_or(1)),
        metric_(metric),
        query_(query),
        runner_(runner),
        rows_(train, metric, runner) {}

  // Takes at least one pair, unless it fails.
  absl::StatusOr<Batch> Start(PairList& list) {
    Batch batch = Take(list);
    for (const PlacedPair& pair : batch.pairs)
      OCULA_RETURN_IF_ERROR(
          Prefixed(absl::StrCat("the pair at position ", pair.position, ": "), CheckSize(pair)));
    if (!batch.is_one_job) return batch;
    OCULA_RETURN_IF_ERROR(ReadPlaces(batch.pairs));
    OCULA_ASSIGN_OR_RETURN(StagedRows staged, rows_.Stage(batch.segments));
    batch.job = runner_.Start([&](PlanBuilder& plan) { return Plan(plan, staged, batch.pairs); },
                              staged.lease());
    return batch;
  }

  absl::StatusOr<PairResults> Finish(Batch& batch) {
    JobResult result;
    if (batch.is_one_job) {
      OCULA_ASSIGN_OR_RETURN(result, runner_.Wait(std::move(batch.job)));
    }
    std::span<const Tensor> tensors = result.tensors;
    PairResults results{.next_position = batch.pairs.back().position + 1};
    for (const PlacedPair& pair : batch.pairs) {
      PairMatches found{.position = pair.position, .images = pair.images, .matches = MatchList()};
      if (options_.verify) found.inliers = *Tensor::FromVector({0}, std::vector<uint8_t>());
      if (HasRows(pair) && batch.is_one_job) Read(tensors, found);
      if (HasRows(pair) && !batch.is_one_job) OCULA_RETURN_IF_ERROR(MatchInPasses(pair, found));
      if (options_.counts_only) {
        found.matches.reset();
        found.inliers.reset();
      }
      if (found.match_count >= options_.min_matches) results.pairs.push_back(std::move(found));
    }
    results.report = runner_.TakeReport();
    return results;
  }

 private:
  absl::Status CheckSize(const PlacedPair& pair) const {
    const int64_t most = int64_t{pair.query.rows()} * std::min(k_, pair.train.rows());
    if (options_.verify && most > verify::kMaxMatches)
      return Exhausted("it could have ", most, " matches, and at most ", verify::kMaxMatches,
                       " can be verified");
    return match::CheckNearestFit(runner_.limits(), pair.query.rows(), pair.train.rows(), k_);
  }

  const Tensor* MaskOf(const PlacedPair& pair) const {
    if (query_ == nullptr || query_->masks == nullptr) return nullptr;
    const auto mask = query_->masks->find(pair.images.train_image);
    return mask != query_->masks->end() ? &mask->second : nullptr;
  }

  Batch Take(PairList& list) const {
    const int64_t max_reply_bytes = std::min(kMaxReplyBytes, runner_.limits().max_reply_bytes);
    Batch batch;
    int64_t device_bytes = 0, reply_bytes = 0;
    double work = 0;
    for (auto pair = list.Peek(); pair && batch.is_one_job && batch.pairs.size() < kMaxJobPairs;
         pair = list.Peek()) {
      std::set<size_t> added;
      bool is_whole = MaskOf(*pair) == nullptr;
      for (const Extent extent : {query_ != nullptr ? Extent{} : pair->query, pair->train}) {
        const std::vector<size_t> segments = rows_.SegmentsOf(extent);
        is_whole &= segments.size() <= 1;
        for (const size_t segment : segments) {
          if (!batch.segments.contains(segment) && added.insert(segment).second)
            device_bytes += rows_.BytesOf(segment);
        }
      }
      const int64_t queries = pair->query.rows(), rows = pair->train.rows();
      reply_bytes += kReplyBytesPerPair + queries * k_ * (match::kBytesPerMatch + 1);
      work += static_cast<double>(queries * rows) * match::WorkToBound(runner_.traits(), metric_);
      const bool fits = is_whole && device_bytes <= rows_.budget() &&
                        std::max(queries, rows) <= match::kMaxSelectionRows;
      if (!batch.pairs.empty() &&
          (!fits || reply_bytes > max_reply_bytes || runner_.traits().TimeFor(work) > kJobTime))
        break;
      batch.pairs.push_back(*pair);
      batch.segments.merge(added);
      batch.is_one_job = fits;
      list.Advance();
    }
    return batch;
  }

  // Successive batches mostly have the same images.
  absl::Status ReadPlaces(const std::vector<PlacedPair>& pairs) {
    if (!options_.verify) return absl::OkStatus();
    if (places_bytes_ > kMaxRememberedBytes) {
      places_.clear();
      places_bytes_ = 0;
    }
    for (const PlacedPair& pair : pairs) {
      for (const int image : {pair.images.query_image, pair.images.train_image}) {
        if (!HasRows(pair) || places_.contains(image)) continue;
        OCULA_ASSIGN_OR_RETURN(const Tensor keypoints, image == PairList::kOuter
                                                           ? query_->keypoints
                                                           : train_.read_keypoints(image));
        places_bytes_ += (places_[image] = PlacesOf(keypoints)).spec().bytes();
      }
    }
    return absl::OkStatus();
  }

  std::vector<verify::Verified> PlanVerification(PlanBuilder& plan,
                                                 const std::vector<ImagePair>& images,
                                                 const std::vector<match::Matches>& matches) const {
    if (!options_.verify) return {};
    std::map<int, Address> uploaded;
    const auto side_of = [&](int image, const DeviceTensor& rows) {
      if (!uploaded.contains(image)) uploaded[image] = plan.Upload(places_.at(image)).address;
      return verify::Side{uploaded[image], 2, rows.address};
    };
    std::vector<verify::Pair> pairs;
    pairs.reserve(images.size());
    for (size_t i = 0; i < images.size(); ++i) {
      const DeviceTensor& rows = matches[i].rows;
      pairs.push_back({side_of(images[i].query_image, matches[i].queries),
                       side_of(images[i].train_image, rows), rows.height(), rows.count});
    }
    return verify::PlanVerification(plan, pairs, *options_.verify);
  }

  absl::Status Plan(PlanBuilder& plan, StagedRows& staged,
                    const std::vector<PlacedPair>& placed) const {
    std::optional<match::Packer> packer;
    match::PackedRows outer;
    if (query_ != nullptr) outer = packer.emplace(plan, metric_).Pack(plan.Upload(query_->rows));
    staged.Place(plan, packer ? &*packer : nullptr);
    std::vector<match::RowPair> pairs;
    std::vector<ImagePair> images;
    for (const PlacedPair& pair : placed) {
      if (!HasRows(pair)) continue;
      pairs.push_back({query_ != nullptr ? outer : staged.RunsOf(pair.query)[0].rows,
                       staged.RunsOf(pair.train)[0].rows, pair.images.train_image});
      images.push_back(pair.images);
    }
    const std::vector<match::Matches> matches = PlanMatches(plan, metric_, options_.match, pairs);
    const std::vector<verify::Verified> verified = PlanVerification(plan, images, matches);
    for (size_t i = 0; i < matches.size(); ++i) {
      plan.ReadBack(matches[i].rows.count_tensor());
      if (!options_.counts_only) {
        for (const DeviceTensor& column :
             {matches[i].queries, matches[i].rows, matches[i].distances})
          plan.ReadBack(column);
      }
      if (options_.verify) ReadBack(plan, verified[i]);
    }
    return absl::OkStatus();
  }

  static void ReadBack(PlanBuilder& plan, const verify::Verified& verified) {
    for (const DeviceTensor& part :
         {verified.matrix, verified.plane, verified.counts, verified.inliers})
      plan.ReadBack(part);
  }

  // These take one pair's results off the front of `tensors`.
  static void ReadVerified(std::span<const Tensor>& tensors, PairMatches& found) {
    found.geometry = GeometryOf(tensors[0], tensors[1], tensors[2]);
    found.inliers = tensors[3].Clone();
    tensors = tensors.subspan(4);
  }

  void Read(std::span<const Tensor>& tensors, PairMatches& found) const {
    found.match_count = tensors[0].ToVector<int>()[0];
    if (!options_.counts_only) {
      const std::vector<int32_t> rows = tensors[2].ToVector<int32_t>();
      found.matches = {tensors[1].ToVector<int32_t>(),
                       std::vector(rows.size(), found.images.train_image), rows,
                       tensors[3].ToVector<float>()};
    }
    tensors = tensors.subspan(options_.counts_only ? 1 : 4);
    if (options_.verify) ReadVerified(tensors, found);
  }

  // For an image that lies in several segments or has a mask, or two that the device cannot hold.
  absl::Status MatchInPasses(const PlacedPair& pair, PairMatches& found) {
    const int train_image = pair.images.train_image;
    OCULA_ASSIGN_OR_RETURN(
        const Tensor query,
        query_ != nullptr
            ? query_->given
            : train_.Read({{pair.images.query_image, 0, pair.query.rows()}}, train_.spec.type));
    MatchOptions options = options_.match;
    options.k = k_;
    options.ratio_per_image = false;
    MatchFilter filter{.include = {{train_image, train_image + 1}}};
    if (const Tensor* mask = MaskOf(pair)) filter.masks[train_image] = *mask;
    OCULA_ASSIGN_OR_RETURN(std::vector<MatchList> lists,
                           FindMatches({query}, train_, options, filter, runner_));
    const MatchList& matches = found.matches.emplace(std::move(lists[0]));
    found.match_count = Narrow(matches.size());
    if (!options_.verify) return absl::OkStatus();

    OCULA_RETURN_IF_ERROR(ReadPlaces({pair}));
    OCULA_ASSIGN_OR_RETURN(const JobResult result, runner_.Run([&](PlanBuilder& plan) {
      const auto column = [&](const std::vector<int32_t>& values) {
        return plan.Upload(*Tensor::FromVector({matches.size()}, values));
      };
      ReadBack(plan, PlanVerification(
                         plan, {pair.images},
                         {{.queries = column(matches.queries), .rows = column(matches.rows)}})[0]);
      return absl::OkStatus();
    }));
    std::span<const Tensor> tensors = result.tensors;
    ReadVerified(tensors, found);
    return absl::OkStatus();
  }

  const TrainSet& train_;
  const MatchPairsOptions& options_;
  const int k_;
  const match::Metric metric_;
  const OuterQuery* const query_;
  JobRunner& runner_;
  const DeviceRows rows_;
  Places places_;
  int64_t places_bytes_ = 0;
};

}  // namespace

absl::Status CheckCanVerify(const TrainSet& train) {
  if (train.read_keypoints) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat(train.name,
                   " has no keypoints, so its matches cannot be verified; make a collection with "
                   "features, or add features to an empty one"));
}

absl::Status MatchEachPair(const TrainSet& train, const match::Metric& metric,
                           const MatchPairsOptions& options, PairList list, const OuterQuery* query,
                           JobRunner& runner, const DeliverPairs& deliver) {
  PairMatcher matcher(train, metric, options, query, runner);
  // An error waits its turn, so that the pairs before it are delivered.
  std::deque<absl::StatusOr<Batch>> started;
  while (list.Peek() || !started.empty()) {
    if (list.Peek() && started.size() < kJobsAhead) {
      started.push_back(matcher.Start(list));
      continue;
    }
    OCULA_RETURN_IF_ERROR(started.front().status());
    OCULA_ASSIGN_OR_RETURN(PairResults results, matcher.Finish(*started.front()));
    started.pop_front();
    OCULA_RETURN_IF_ERROR(deliver(std::move(results)));
  }
  return absl::OkStatus();
}

}  // namespace ocula::engine
