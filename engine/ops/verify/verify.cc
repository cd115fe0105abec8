#include "engine/ops/verify/verify.h"

#include <algorithm>
#include <cmath>

#include "engine/core/arithmetic.h"

namespace ocula::engine::verify {
namespace {

using enum ElementType;
#include "kernels/verify/tasks.inc"

static_assert(kFundamental == static_cast<int>(GeometricModel::kFundamental));

constexpr int kGroupSize = 128;
constexpr int kWidestLanes = 8;
// A plane that matters has many of the matches, so it is soon found.
constexpr int kMostPlaneDraws = 2048;
constexpr int kParallaxGroups = 1024 / kGroupDraws;
// Most searches stop early, and most capacity is not filled.
constexpr double kWorkPerMatchAndDraw = 2;
constexpr double kWorkPerMatch = 10'000;

bool UsesStrips(const PlanBuilder& plan) { return plan.device().kernels == DeviceKind::kCpu; }

KernelSpec Kernel(const PlanBuilder& plan, std::string name) {
  const std::string lanes = UsesStrips(plan) ? "lanes_eight.cl" : "lanes_one.cl";
  return {{{"common/group.cl", "common/" + lanes, "common/real_" + lanes, "verify/tasks.inc",
            "verify/models.cl", "verify/sums.cl", "verify/prepare.cl", "verify/weigh.cl",
            "verify/solvers.cl", "verify/search.cl", "verify/refine.cl", "verify/decide.cl"},
           UsesStrips(plan) ? 1 : kGroupSize},
          std::move(name)};
}

Address NewHypotheses(PlanBuilder& plan, int count) {
  return plan.NewBuffer(count * int64_t{sizeof(Hypothesis)});
}

int GroupsOf(const ModelTask& search) { return Narrow(DivideUp(search.max_draws, kGroupDraws)); }

template <typename Task, typename Groups>
void Launch(PlanBuilder& plan, std::string kernel, const std::vector<Task>& tasks,
            const Groups& groups_of) {
  plan.StartLaunch(Kernel(plan, std::move(kernel)));
  for (const Task& task : tasks) plan.AddTask(task, groups_of(task));
}

// Each round draws a few times as many as all before it. A GPU would rather waste draws than launch
// again. Returns how many rounds there were.
int PlanRounds(PlanBuilder& plan, std::vector<ModelTask> searches, int groups) {
  const int growth = UsesStrips(plan) ? 2 : 4;
  int round = 0;
  for (int first = 0, end = UsesStrips(plan) ? 2 : 16; first < groups;
       first = std::exchange(end, end * growth), ++round) {
    for (ModelTask& search : searches) {
      search.round = round;
      search.first_hypothesis = first;
    }
    Launch(plan, "verify_search", searches, [=](const ModelTask& search) {
      return std::clamp(GroupsOf(search), first, end) - first;
    });
  }
  return round;
}

ModelTask SearchOf(PlanBuilder& plan, const Pair& pair, const PrepareTask& prepared,
                   const VerifyOptions& options) {
  const bool is_epipolar = options.model == GeometricModel::kFundamental;
  ModelTask task{.at = {.planes = prepared.at.planes,
                        .survey = prepared.at.survey,
                        .refined = NewHypotheses(plan, kCandidates),
                        .plane = is_epipolar ? NewHypotheses(plan, 1) : Address(),
                        .listed = plan.NewTensor({kInt32, {pair.capacity}}).address},
                 .model = static_cast<int>(options.model),
                 .plane_pitch = prepared.plane_pitch,
                 .tries_similarities = pair.scene_side > 0 && !is_epipolar ? 1 : 0,
                 .candidates = kCandidates,
                 .max_draws = options.max_iterations,
                 .min_inliers = options.min_inliers.value_or(is_epipolar ? 15 : 10),
                 .threshold = static_cast<float>(options.threshold),
                 .log_failure = static_cast<float>(std::log1p(-options.confidence))};
  task.hypotheses = GroupsOf(task) + (is_epipolar ? kParallaxGroups : 0);
  task.at.hypotheses = NewHypotheses(plan, task.hypotheses);
  plan.AddWork((kWorkPerMatchAndDraw * task.max_draws + kWorkPerMatch) * pair.capacity);
  return task;
}

ModelTask PlaneSearchOf(PlanBuilder& plan, ModelTask search) {
  search.model = kHomography;
  search.is_of_plane = 1;
  search.candidates = 1;
  search.max_draws = std::min(search.max_draws, kMostPlaneDraws);
  search.hypotheses = GroupsOf(search);
  search.at.hypotheses = NewHypotheses(plan, search.hypotheses);
  search.at.refined = search.at.plane;
  return search;
}

}  // namespace

std::vector<Verified> PlanVerification(PlanBuilder& plan, const std::vector<Pair>& pairs,
                                       const VerifyOptions& options, bool returns_points) {
  std::vector<Verified> results;
  std::vector<PrepareTask> preparations;
  std::vector<ModelTask> searches, planes;
  for (const Pair& pair : pairs) {
    Verified& result = results.emplace_back(Verified{
        plan.NewTensor({kFloat32, {3, 3}}), plan.NewTensor({kUint8, {pair.capacity}}, pair.count),
        plan.NewTensor({kFloat32, {3, 3}}), plan.NewTensor({kInt32, {4}})});
    if (returns_points) {
      result.points = plan.NewTensor({kFloat32, {pair.capacity, 2}}, pair.count);
      result.other_points = plan.NewTensor(result.points.spec, pair.count);
    }
    const DeviceTensor matches =
        plan.NewTensor({kFloat32, {kPlanes, pair.capacity + kWidestLanes}});
    preparations.push_back(
        {.at = {pair.first.points, pair.second.points, pair.first.rows, pair.second.rows,
                pair.count, matches.address, plan.NewBuffer(sizeof(Survey)),
                plan.NewTensor({kInt32, {8 * int64_t{pair.capacity}}}).address,
                plan.NewTensor({kInt32, {2 * int64_t{pair.capacity}}}).address,
                result.points.address, result.other_points.address},
         .capacity = pair.capacity,
         .first_pitch = pair.first.pitch,
         .second_pitch = pair.second.pitch,
         .plane_pitch = matches.pitch(),
         .workers =
             UsesStrips(plan) ? 1 : Narrow(DivideUp(pair.capacity + 1, 2 * int64_t{kGroupSize})),
         .crowd_cell = static_cast<float>(pair.scene_side) / int{kCrowdCells}});
    ModelTask& search = searches.emplace_back(SearchOf(plan, pair, preparations.back(), options));
    if (search.at.plane) planes.push_back(PlaneSearchOf(plan, search));
    search.at.matrix = result.matrix.address;
    search.at.inliers = result.inliers.address;
    search.at.plane_matrix = result.plane.address;
    search.at.counts = result.counts.address;
  }
  if (pairs.empty()) return results;

  const auto one = [](const auto& /*task*/) { return 1; };
  Launch(plan, "verify_prepare", preparations, one);
  Launch(plan, "verify_tally", preparations,
         [](const PrepareTask& task) { return 2 * task.workers; });
  Launch(plan, "verify_weigh", preparations, one);
  std::vector<ModelTask> all = searches;
  all.insert(all.end(), planes.begin(), planes.end());
  const int rounds = PlanRounds(plan, std::move(all), GroupsOf(searches[0]));
  if (!planes.empty()) {
    Launch(plan, "verify_refine", planes, one);
    Launch(plan, "verify_list_off_plane", planes, one);
    std::vector<ModelTask> parallaxes = searches;
    for (ModelTask& task : parallaxes) {
      task.uses_parallax = 1;
      task.round = rounds;
      task.first_hypothesis = GroupsOf(task);
    }
    Launch(plan, "verify_search", parallaxes,
           [](const ModelTask& /*task*/) { return kParallaxGroups; });
  }
  Launch(plan, "verify_refine", searches, [](const ModelTask& task) { return task.candidates; });
  Launch(plan, "verify_decide", searches, one);
  return results;
}

}  // namespace ocula::engine::verify
