// What matching decides without a device.
#include <cmath>

#include "common/byte_rows.h"
#include "common/status.h"
#include "engine/ops/match/select.h"
#include "engine/search/descriptors.h"
#include "engine/search/match.h"
#include "tests/support/support.h"
#include "tests/unit/fake_device.h"

namespace ocula::test {
namespace {

using enum ElementType;

// Every job is refused with UNIMPLEMENTED, so only a valid request gets that.
absl::Status Check(const Tensor& query, const std::vector<Tensor>& train,
                   const MatchOptions& options = {}, const MatchFilter& filter = {}) {
  OCULA_ASSIGN_OR_RETURN(const engine::TrainSet set, engine::InlineTrainSet(train, 1 << 30));
  engine::JobRunner runner(
      {[](const engine::Job& job) { job.on_done(absl::UnimplementedError("")); }});
  return engine::FindMatches({query}, set, options, filter, runner).status();
}

TEST(JobRunner, ASearchsReportHasItsJobsWaitsForTheCompiler) {
  FakeDevice device;
  const auto submit = [](const engine::Job& job) {
    job.on_done(engine::JobResult{.report = {.compile_time = absl::Seconds(2)}});
  };
  engine::JobRunner runner({submit, &device});
  for (int job = 0; job < 3; ++job) Must(runner.Run({}));
  EXPECT_EQ(runner.TakeReport().compile_time, absl::Seconds(6));
}

Tensor Zeros(ElementType type, int64_t rows, int64_t length) {
  return MakeTensor(type, {rows, length}, std::vector<double>(rows * length));
}

TEST(MatchRules, ErrorsNameBothSides) {
  const Tensor floats = Zeros(kFloat32, 5, 128), bytes = Zeros(kUint8, 7, 32);
  EXPECT_TRUE(absl::IsUnimplemented(Check(floats, {Tensor(), floats})));
  EXPECT_TRUE(IsInvalid(Check(floats, {Tensor(), bytes}),
                        "query is float32 [5, 128] and train[1] is uint8 [7, 32]"));
  EXPECT_TRUE(IsInvalid(Check(floats, {floats, bytes}),
                        "train[0] is float32 [5, 128] and train[1] is uint8"));
  EXPECT_TRUE(IsInvalid(Check(floats, {floats}, {Norm::kHamming}),
                        "Hamming and query is float32 [5, 128] and train[0] is float32"));
  EXPECT_TRUE(
      IsInvalid(Check(Zeros(kInt16, 1, 1), {}, {Norm::kHamming2}), "needs uint8, uint16 or int32"));
  EXPECT_TRUE(IsInvalid(Check(floats, {Placeholder(kFloat32, {5, 128, 2})}), "train[0]"));
  EXPECT_TRUE(IsInvalid(Check(Placeholder(kUint8, {1, 4097}), {floats}), "4096"));
  EXPECT_TRUE(IsInvalid(Check(Zeros(kFloat64, 1, 1), {}), "query.element_type"));
}

TEST(MatchRules, ErrorsNameTheBadOption) {
  const Tensor rows = Zeros(kUint8, 3, 2);
  const auto check = [&](const MatchOptions& options, const MatchFilter& filter = {}) {
    return Check(rows, {rows}, options, filter);
  };
  EXPECT_TRUE(IsInvalid(check({.k = 0}), "options.k is 0"));
  EXPECT_TRUE(IsInvalid(check({.k = 1025}), "options.k is 1025"));
  for (const float bad : {-1.0F, NAN}) {
    EXPECT_TRUE(IsInvalid(check({.radius = bad}), "options.radius"));
    EXPECT_TRUE(IsInvalid(check({.ratio = bad}), "options.ratio"));
  }
  EXPECT_TRUE(IsInvalid(check({.k = 2, .cross_check = true}), "options.cross_check"));
  EXPECT_TRUE(IsInvalid(check({.ratio_across_images = true}), "without options.ratio"));
  EXPECT_TRUE(IsInvalid(check({}, {.exclude = {{0, 1}, {3, 2}}}), "exclude[1] is from 3 to 2"));
  EXPECT_TRUE(IsInvalid(check({}, {.masks = {{0, rows}}}), "it must be uint8 [3, 3]"));
  EXPECT_TRUE(IsInvalid(check({}, {.masks = {{1, rows}}}), "image 1, which does not exist"));
}

TEST(MatchRules, ARadiusKeepsExactlyTheSumsWhoseRoundedDistanceIsWithinIt) {
  Random random(1);
  for (const ElementType type : {kUint8, kUint16, kFloat32}) {
    for (const Norm norm : {Norm::kL1, Norm::kL2}) {
      const engine::match::Metric metric(type, 8, norm);
      for (int i = 0; i < 50; ++i) {
        const auto radius = static_cast<float>(i == 0 ? 0 : std::exp(random.Real(-5, 14)));
        EXPECT_LE(metric.DistanceOf(metric.MaxSum(radius)), radius);
        EXPECT_GT(metric.DistanceOf(metric.MaxSum(radius) + 1), radius);
      }
      EXPECT_EQ(metric.MaxSum(INFINITY), metric.MaxSum());
    }
  }
}

TEST(MatchRules, OnlyWholeNumbersUpTo255AreBytes) {
  const auto as_bytes = [](double last) {
    return AsBytes(MakeTensor(kFloat32, {2, 2}, {0, 255, -0.0, last}));
  };
  EXPECT_TRUE(Same(as_bytes(7).value_or(Tensor()), MakeTensor(kUint8, {2, 2}, {0, 255, 0, 7})));
  for (const double last :
       {256.0, -1.0, 0.5, 254.9999, 1e-30, 8388608.0, 1e30, double{NAN}, double{INFINITY}}) {
    EXPECT_FALSE(as_bytes(last).has_value()) << last;
  }
}

TEST(MatchRules, MemoryIsFarFromAllDistancesAndGrowsNoFasterThanTheRows) {
  const auto bytes_for = [](int64_t queries, int64_t rows) {
    const auto planner = [=](engine::PlanBuilder& plan) {
      const engine::match::Metric metric(kUint8, 128, Norm::kL2);
      engine::match::Packer packer(plan, metric);
      const auto packed = [&](int64_t count) {
        return packer.Pack(plan.Upload(Placeholder(kUint8, {count, 128})));
      };
      PlanNearest(plan, metric, {{packed(queries), {{packed(rows)}}, 2, metric.MaxSum()}})[0]
          .ReadBack(plan);
      return absl::OkStatus();
    };
    return Must(engine::MakePlan(
                    planner, {.compute_units = 132, .max_workspace_bytes = int64_t{16} << 30}, {}))
        .workspace_bytes;
  };
  EXPECT_LT(bytes_for(100'000, 100'000), 400'000'000);
  for (const int64_t rows : {1000, 10'000, 100'000}) {
    EXPECT_LE(bytes_for(10'000, 10 * rows), 12 * bytes_for(10'000, rows));
    EXPECT_LE(bytes_for(10 * rows, 10'000), 12 * bytes_for(rows, 10'000));
  }
}

}  // namespace
}  // namespace ocula::test
