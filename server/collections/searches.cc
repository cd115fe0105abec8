#include "server/collections/searches.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "common/byte_rows.h"
#include "common/status.h"
#include "engine/ops/features/step.h"
#include "engine/search/photos.h"

namespace ocula::server {
namespace {

using engine::Clock;

// They mostly wait for a device, so there are enough for their jobs to batch.
constexpr int kThreads = 64;
// A larger query fills a pass by itself.
constexpr int64_t kMaxSharingRows = 256;

// Equal for calls that can share a pass, and empty for one that cannot.
std::string SharingKey(const MatchCall& match) {
  const TensorSpec& query = match.query.spec();
  if (match.collection.empty() || match.distance_matrix || !match.filter.masks.empty() ||
      query.shape.size() != 2 || query.rows() == 0 || query.rows() > kMaxSharingRows) {
    return "";
  }
  const auto& [norm, k, radius, ratio, across_images, cross_check, per_image] = match.options;
  if (per_image) return "";
  std::string key = absl::StrFormat(
      "%d %d %d %d %d%d %d%a %d%a %d %d", query.type, query.columns(),
      AsBytes(match.query).has_value(), norm, k.has_value(), k.value_or(0), radius.has_value(),
      radius.value_or(0), ratio.has_value(), ratio.value_or(0), across_images, cross_check);
  for (const auto& [first, end] : match.filter.include) absl::StrAppend(&key, "+", first, ":", end);
  for (const auto& [first, end] : match.filter.exclude) absl::StrAppend(&key, "~", first, ":", end);
  return absl::StrCat(key, "/", match.collection);
}

absl::Status CheckStillWanted(const RequestContext& context) {
  if (context.deadline <= Clock::now())
    return absl::DeadlineExceededError("the deadline passed in the queue");
  if (context.is_cancelled()) return absl::CancelledError("the call was cancelled in the queue");
  return absl::OkStatus();
}

absl::StatusOr<std::vector<RankedImage>> TopImages(const engine::MatchList& matches, int count,
                                                   Snapshot* snapshot) {
  std::vector<RankedImage> ranked = engine::RankImages(matches, count);
  for (size_t i = 0; snapshot != nullptr && i < ranked.size(); ++i) {
    OCULA_ASSIGN_OR_RETURN(ImageInfo info, DescribeImage(*snapshot, ranked[i].image));
    ranked[i].label = std::move(info.label);
  }
  return ranked;
}

// L2 is the default, and means nothing for ORB's bits.
Norm NormIn(const OpenCollection& source, Norm norm) {
  if (source.snapshot == nullptr || norm != Norm::kL2) return norm;
  const std::optional<FeatureOptions>& features = source.snapshot->collection().info.features;
  return features ? engine::features::NormOf(*features) : norm;
}

absl::StatusOr<FeatureOptions> FeaturesOf(const CollectionInfo& collection) {
  if (collection.features) return *collection.features;
  return absl::FailedPreconditionError(
      absl::StrCat("collection ", Quoted(collection.name),
                   " was made without features, so it cannot find an image's; make one with them, "
                   "or find them first"));
}

}  // namespace

Searches::Searches(engine::Engine& engine, Catalog& catalog, const engine::SegmentCache& cache)
    : engine_(engine),
      catalog_(catalog),
      cache_(cache),
      pool_(
          {.name = "searches",
           .threads = kThreads,
           .max_waiting = engine.options().batching.max_queue_size,
           .max_together = engine.options().batching.max_batch_size},
          [this](std::vector<Waiting> together) { Answer(std::move(together)); },
          [](const Waiting& refused, const absl::Status& cause) { refused.on_done(cause); }) {}

void Searches::Submit(MatchCall match, RequestContext context, const OnDone& on_done) {
  const std::string key = engine_.options().batching.max_batch_size > 1 ? SharingKey(match) : "";
  const Caller caller = context.caller;
  pool_.Submit(caller, {std::move(match), std::move(context), on_done, Clock::now()}, key);
}

engine::JobRunner Searches::RunnerFor(const engine::TrainSet& train, int64_t queries,
                                      const RequestContext& context) const {
  // What a device holds already is time that it need not spend loading.
  constexpr double kLoadedBytesPerSecond = 1e9;
  const auto time_left = [&](const engine::Engine::Candidate& each) {
    const auto held = static_cast<double>(cache_.BytesHeld(each.worker->device(), *train.layout));
    return each.time_to_finish - absl::Seconds(held / kLoadedBytesPerSecond);
  };
  const double work = static_cast<double>(queries * train.layout->rows()) *
                      static_cast<double>(train.spec.columns());
  const engine::Device* device =
      &std::ranges::min(engine_.Candidates(context.caller, work), {}, time_left).worker->device();
  return engine::JobRunner({[this](engine::Job job) { engine_.Submit(std::move(job)); }, device,
                            device->traits(), engine_.options().limits, context});
}

absl::StatusOr<std::vector<MatchOutcome>> Searches::Search(std::span<const Waiting> together) {
  const MatchCall& first = together[0].match;
  const Caller caller = together[0].context.caller;
  OpenCollection source;
  if (first.collection.empty()) {
    int64_t rows = 0;
    for (const Tensor& image : first.train) rows += image.spec().rows();
    OCULA_RETURN_IF_ERROR(engine_.options().limits.CheckRows("train", rows));
    const int64_t bytes =
        engine_.Candidates(caller, 0)[0].worker->device().traits().max_workspace_bytes;
    OCULA_ASSIGN_OR_RETURN(source.train, engine::InlineTrainSet(first.train, bytes));
  } else {
    OCULA_ASSIGN_OR_RETURN(source, catalog_.Open(first.collection, caller));
  }
  // The first answers for the whole pass's time and memory. The pool gives that place in turn.
  RequestContext anyone = together[0].context;
  anyone.is_cancelled = [together] {
    return std::ranges::all_of(together,
                               [](const Waiting& each) { return each.context.is_cancelled(); });
  };
  std::vector<Tensor> queries;
  for (const Waiting& each : together) {
    anyone.deadline = std::max(anyone.deadline, each.context.deadline);
    queries.push_back(each.match.query);
  }
  engine::JobRunner runner = RunnerFor(source.train, first.query.spec().rows(), anyone);

  MatchOptions options = first.options;
  options.norm = NormIn(source, options.norm);
  std::vector<MatchOutcome> outcomes(together.size());
  if (first.distance_matrix) {
    OCULA_ASSIGN_OR_RETURN(
        outcomes[0].result,
        MeasureDistances(first.query, source.train, options.norm, first.filter, runner));
  } else {
    OCULA_ASSIGN_OR_RETURN(auto found,
                           FindMatches(queries, source.train, options, first.filter, runner));
    for (size_t i = 0; i < together.size(); ++i) {
      if (const std::optional<int> count = together[i].match.top_images) {
        OCULA_ASSIGN_OR_RETURN(outcomes[i].result,
                               TopImages(found[i], *count, source.snapshot.get()));
      } else {
        outcomes[i].result = std::move(found[i]);
      }
    }
  }
  Report report = runner.TakeReport();
  report.batch_size = std::max(report.batch_size, static_cast<int>(together.size()));
  for (MatchOutcome& outcome : outcomes) outcome.report = report;
  outcomes[0].reserved = runner.TakeReserved();
  return outcomes;
}

void Searches::Answer(std::vector<Waiting> together) {
  std::erase_if(together, [](const Waiting& each) {
    const absl::Status wanted = CheckStillWanted(each.context);
    if (!wanted.ok()) each.on_done(wanted);
    return !wanted.ok();
  });
  std::vector<std::span<const Waiting>> tries;
  if (!together.empty()) tries.emplace_back(together);
  for (size_t attempt = 0; attempt < tries.size(); ++attempt) {
    const std::span<const Waiting> members = tries[attempt];
    const Clock::time_point start = Clock::now();
    absl::StatusOr<std::vector<MatchOutcome>> outcomes =
        RefusingIfOutOfMemory([&] { return Search(members); });
    // A limit applies to each call, not to their sum, and an error should describe its own call.
    const bool may_differ = ReasonOf(outcomes.status()) == kOverloaded ||
                            absl::IsResourceExhausted(outcomes.status()) ||
                            absl::IsInvalidArgument(outcomes.status());
    for (size_t i = 0; i < members.size(); ++i) {
      if (outcomes.ok()) {
        (*outcomes)[i].report.queue_time += absl::FromChrono(start - members[i].arrival);
        members[i].on_done(std::move((*outcomes)[i]));
      } else if (may_differ && members.size() > 1) {
        tries.push_back(members.subspan(i, 1));
      } else {
        members[i].on_done(outcomes.status());
      }
    }
  }
}

absl::Status Searches::MatchPairs(const std::string& collection, MatchPairsOptions options,
                                  const RequestContext& context,
                                  const std::function<absl::Status(engine::PairResults)>& deliver) {
  OCULA_ASSIGN_OR_RETURN(const OpenCollection source, catalog_.Open(collection, context.caller));
  engine::JobRunner runner = RunnerFor(source.train, source.train.layout->rows(), context);
  options.match.norm = NormIn(source, options.match.norm);
  return engine::MatchPairs(source.train, options, runner, deliver);
}

absl::StatusOr<Searches::Hits> Searches::SearchImages(SearchCall call,
                                                      const RequestContext& context) {
  OCULA_ASSIGN_OR_RETURN(const OpenCollection source,
                         catalog_.Open(call.collection, context.caller));
  const CollectionInfo& collection = source.snapshot->collection().info;
  OCULA_RETURN_IF_ERROR(engine::CheckCanVerify(source.train));
  engine::JobRunner runner = RunnerFor(source.train, call.options.max_features, context);
  if (call.image) {
    OCULA_ASSIGN_OR_RETURN(FeatureOptions options, FeaturesOf(collection));
    options.max_features = call.options.max_features;
    OCULA_ASSIGN_OR_RETURN(const auto found,
                           engine::FindFeatures({{"image", *call.image}}, options, runner));
    call.query = found[0];
  }
  OCULA_RETURN_IF_ERROR(CheckMadeAlike("the query", call.query.options, collection));
  call.options.norm = NormIn(source, call.options.norm);
  OCULA_ASSIGN_OR_RETURN(std::vector<SearchHit> hits,
                         engine::SearchImages(call.query, source.train, call.options, runner));
  for (SearchHit& hit : hits) {
    OCULA_ASSIGN_OR_RETURN(ImageInfo image, DescribeImage(*source.snapshot, hit.image));
    hit.label = std::move(image.label);
  }
  return Hits{runner.TakeReport(), std::move(hits)};
}

absl::StatusOr<Searches::Found> Searches::FindFeatures(const CollectionInfo& collection,
                                                       const std::vector<NamedTensor>& images,
                                                       const RequestContext& context) const {
  OCULA_ASSIGN_OR_RETURN(const FeatureOptions options, FeaturesOf(collection));
  engine::JobRunner runner = RunnerFor({.layout = std::make_shared<engine::Layout>()}, 0, context);
  OCULA_ASSIGN_OR_RETURN(std::vector<Features> features,
                         engine::FindFeatures(images, options, runner));
  return Found{runner.TakeReport(), std::move(features), runner.TakeReserved()};
}

}  // namespace ocula::server
