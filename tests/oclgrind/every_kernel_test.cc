// Small cases that between them launch every portable kernel, for Oclgrind to watch.
#include <regex>
#include <set>

#include "absl/time/clock.h"
#include "common/file_io.h"
#include "engine/opencl/device.h"
#include "engine/ops/match/step.h"
#include "engine/ops/planners.h"
#include "engine/ops/table/table.h"
#include "engine/search/match.h"
#include "tests/oclgrind/background.h"
#include "tests/oclgrind/cascade.h"
#include "tests/oclgrind/dis.h"
#include "tests/oclgrind/image_steps.h"
#include "tests/oclgrind/inspection.h"
#include "tests/oclgrind/photos.h"
#include "tests/oclgrind/templates.h"
#include "tests/oclgrind/track.h"
#include "tests/oclgrind/video.h"
#include "tests/support/support.h"

namespace ocula::test {
namespace {

using enum ElementType;
using Values = std::vector<double>;

std::set<std::string> KernelsInTheSources() {
  const std::regex declaration(R"(\nKERNEL (\w+)\()");
  std::set<std::string> names;
  for (const auto& file : std::filesystem::recursive_directory_iterator(OCULA_KERNELS)) {
    if (file.path().extension() != ".cl") continue;
    const std::string text = Must(ReadFile(file.path()));
    for (std::sregex_iterator found(text.begin(), text.end(), declaration), end; found != end;
         ++found) {
      names.insert((*found)[1]);
    }
  }
  return names;
}

class EveryKernel : public testing::Test {
 protected:
  engine::JobResult RunJob(const engine::Planner& planner, const engine::DeviceTraits& traits) {
    const engine::Plan plan = Must(engine::MakePlan(planner, traits, {}));
    for (const engine::Launch& launch : plan.launches) {
      if (std::ranges::any_of(launch.groups, std::identity()))
        launched_.insert(plan.kernels[launch.kernel].name);
    }
    return Must(queue_->Run(std::vector{&plan}, nullptr))[0];
  }

  // The families must agree, which shows that both computed.
  void Compare(const std::string& name,
               const std::function<Values(const engine::DeviceTraits&)>& run) {
    const absl::Time start = absl::Now();
    const Values tiles = run({.kernels = engine::DeviceKind::kGpu, .has_matrix_units = true});
    const Values strips = run({.kernels = engine::DeviceKind::kCpu});
    EXPECT_THAT(tiles, testing::Pointwise(testing::DoubleNear(0.01), strips)) << name;
    EXPECT_FALSE(tiles.empty()) << name;
    std::cout << name << " took " << absl::Now() - start << "\n" << std::flush;
  }

  void Run(const std::string& name, const engine::Planner& planner) {
    Compare(name, [&](const engine::DeviceTraits& traits) {
      return RunJob(planner, traits).tensors[0].ToVector<double>();
    });
  }

  void Search(const std::string& name, const std::function<Values(engine::JobRunner&)>& search) {
    Compare(name, [&](const engine::DeviceTraits& traits) {
      const auto submit = [&](const engine::Job& job) { job.on_done(RunJob(job.planner, traits)); };
      engine::JobRunner runner({submit, device_.get(), traits});
      return search(runner);
    });
  }

  void RunFlows() {
    const Tensor first = random_.Image(kUint8, {11, 13, 3}),
                 second = random_.Image(kUint8, {11, 13, 3});
    Run("box flow",
        engine::FlowPlanner(first, second, {}, {.win_size = 5, .iterations = 2, .poly_n = 2},
                            {.layout = FlowRegions{{{1, 2, 9, 7}}}}));
    const Tensor large = random_.Image(kUint8, {64, 65});
    Run("initial flow",
        engine::FlowPlanner(large, large, random_.Integers(kFloat32, {64, 65, 2}, 0, 2),
                            {.levels = 1, .iterations = 0, .poly_n = 1}, {.layout = FlowGrid{8}}));
    Run("Gaussian flow",
        engine::FlowPlanner(
            first, second, {},
            {.win_size = 3, .iterations = 1, .poly_n = 2, .window = FlowWindow::kGaussian}));
    Run("block flow", engine::BlockFlowPlanner(first, second, {}, {{5, 4}, {7, 6}, {2, 1}}));
  }

  void RunMorphology() {
    const Tensor image = random_.Image(kUint8, {13, 53});
    for (const auto& element :
         {Rectangle(3, 3), Rectangle(5, 5), Rectangle(9, 7), Ellipse(3, 3), Ellipse(5, 5)}) {
      Run("morphology",
          engine::MorphologyPlanner(image, {MorphologyOperation::kGradient, element}));
    }
    Run("disk", engine::MorphologyPlanner(image, {MorphologyOperation::kErode, Ellipse(21, 5)}));
    // Too tall for local memory.
    Run("cross", engine::MorphologyPlanner(random_.Image(kUint8, {140, 12}),
                                           {MorphologyOperation::kErode, Cross(3, 271)}));
  }

  void RunIntegrals() {
    Run("integral", engine::IntegralPlanner(random_.Image(kUint8, {67, 5}), {.tilted = true}));
    Run("wide integral", engine::IntegralPlanner(random_.Image(kUint8, {2, 300}), {}));
    const Tensor rectangles = MakeTensor(kInt32, {2, 4}, {0, 0, 37, 18, 3, 1, 30, 9});
    for (const ElementType type : {kUint8, kFloat32}) {
      Run("rectangles", engine::IntegralPlanner(random_.Integers(type, {18, 37}, 0, 9),
                                                {.rectangles = rectangles}));
    }
  }

  void RunSearches() {
    const Tensor query = random_.Image(kUint8, {6, 9});
    const auto train = Must(engine::InlineTrainSet({random_.Image(kUint8, {131, 9})}, 1 << 20));
    for (const MatchOptions& options :
         {MatchOptions{Norm::kL1, 2}, {.norm = Norm::kHamming, .radius = 30}}) {
      Search("match", [&](engine::JobRunner& runner) {
        const auto rows = Must(FindMatches({query}, train, options, {}, runner))[0].rows;
        return Values(rows.begin(), rows.end());
      });
    }
    Run("counted match", [&](engine::PlanBuilder& plan) {
      engine::DeviceTensor rows = plan.Upload(query);
      rows.count = plan.Constant(std::vector{5});
      plan.Download(
          Must(engine::match::PlanMatch(plan, rows, rows,
                                        {.norm = Norm::kL1, .ratio = 0.8, .cross_check = true}))
              .rows);
      return absl::OkStatus();
    });
    Search("distances", [&](engine::JobRunner& runner) {
      return Must(MeasureDistances(query, train, Norm::kL2, {}, runner))
          .distances.ToVector<double>();
    });
  }

  // Few rows are filled, but there is room for more than one group's.
  void RunTables() {
    const Tensor keys = random_.Integers(kInt64, {2100}, 0, 99),
                 flags = random_.Integers(kInt32, {8200}, 0, 1);
    Run("sort", [&](engine::PlanBuilder& plan) {
      engine::DeviceTensor counted = plan.Upload(keys), kept = plan.Upload(flags);
      counted.count = kept.count = plan.Constant(std::vector{20});
      plan.Download(engine::table::PlanSorts(plan, {{counted, 9}})[0].order);
      engine::table::PlanCompactions(plan, {kept});
      return absl::OkStatus();
    });
  }

  Random random_{1};
  engine::Observer nobody_;
  const std::unique_ptr<opencl::Device> device_ = Must(opencl::Device::Open(0, {}, nobody_));
  const std::unique_ptr<engine::Queue> queue_ = Must(device_->OpenQueue());
  std::set<std::string> launched_;
};

TEST_F(EveryKernel, RunsCleanly) {
  Run("image steps", PlanEveryImageStep);
  Run("Haar detection", SmallDetection(CascadeModel::FeatureType::kHaar));
  Run("LBP detection", SmallDetection(CascadeModel::FeatureType::kLbp));
  ASSERT_THAT(device_->description().name, testing::HasSubstr("Oclgrind"));
  RunSearches();
  RunTables();
  RunIntegrals();
  for (const engine::Planner& planner : TemplatePlanners()) Run("template", planner);
  for (const engine::Planner& planner : PhotoPlanners()) Run("photos", planner);
  for (const engine::Planner& planner : InspectionPlanners()) Run("inspection", planner);
  Run("video", PlanVideoPicture);
  for (const engine::Planner& planner : BackgroundPlanners()) Run("background", planner);
  for (const engine::Planner& planner : DisPlanners()) Run("dis", planner);
  for (const engine::Planner& planner : TrackPlanners()) Run("track", planner);
  RunMorphology();
  RunFlows();
  EXPECT_THAT(launched_, testing::ContainerEq(KernelsInTheSources()));
}

}  // namespace
}  // namespace ocula::test
