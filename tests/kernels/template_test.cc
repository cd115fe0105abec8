#include "engine/ops/template/template.h"

#include <cmath>
#include <functional>

#include "common/status.h"
#include "engine/core/job.h"
#include "tests/kernels/rig.h"
#include "tests/reference/template.h"

namespace ocula::test {
namespace {

using enum ElementType;
using enum TemplateMethod;
using engine::DeviceTraits;
using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;

constexpr std::array kMethods = {kSqdiff,      kSqdiffNormed, kCcorr,
                                 kCcorrNormed, kCcoeff,       kCcoeffNormed};

struct Request {
  Tensor image;
  Tensor pattern;
  std::optional<Tensor> mask;
  TemplateOptions options;

  bool is_exact() const { return image.type() == kUint8 && (!mask || mask->type() == kUint8); }
};

struct Answer {
  Tensor scores;
  std::vector<Tensor> peaks;
  std::vector<std::string> warnings;
};

engine::Planner PlannerOf(const Request& request) {
  return [request](engine::PlanBuilder& plan) -> absl::Status {
    std::optional<engine::DeviceTensor> mask;
    if (request.mask) mask = plan.Upload(*request.mask);
    OCULA_ASSIGN_OR_RETURN(
        const engine::templates::TemplateMatch match,
        engine::templates::PlanTemplateMatch(
            plan, {plan.Upload(request.image), plan.Upload(request.pattern), mask},
            request.options));
    plan.Download(match.scores);
    for (const engine::DeviceTensor& tensor : match.peaks) plan.Download(tensor);
    for (const engine::DeviceTensor& tensor : match.for_host) plan.ReadBack(tensor);
    return absl::OkStatus();
  };
}

absl::StatusOr<Answer> Match(const Request& request, const DeviceTraits& traits) {
  const std::vector<Tensor> tensors = Rig::Shared().Run(PlannerOf(request), traits);
  Answer answer{tensors[0].Clone()};
  const size_t columns = request.options.peaks ? 3 : 0;
  for (const Tensor& column : std::span(tensors).subspan(1, columns))
    answer.peaks.push_back(column.Clone());
  OCULA_RETURN_IF_ERROR(engine::templates::CheckFindings(std::span(tensors).subspan(1 + columns),
                                                         request.options, answer.warnings));
  return answer;
}

// Every family, and one that has the direct kernel whatever the size.
std::vector<DeviceTraits> VariantsFor(const Request& request) {
  std::vector<DeviceTraits> variants = Rig::Shared().variants();
  if (request.is_exact()) {
    variants.push_back(variants[1]);
    variants.back().has_float64 = false;
  }
  return variants;
}

// A large image takes several bands if the memory is short.
void ExpectReference(const Request& request, std::optional<int64_t> memory = {}) {
  const TemplateMethod method = request.options.method;
  SCOPED_TRACE(absl::StrCat(request.image.spec().ToString(), " ", request.pattern.spec().ToString(),
                            " mask ", request.mask ? request.mask->spec().ToString() : "none",
                            " method ", method));
  const auto expected =
      reference::MatchTemplate(request.image, request.pattern, request.mask, method);
  const bool is_whole = request.is_exact() && (method == kSqdiff || method == kCcorr);
  const double tolerance = is_whole ? 0 : (request.is_exact() ? 2e-6 : 1e-4);
  for (DeviceTraits traits : VariantsFor(request)) {
    if (memory && traits.compute_units == 1) traits.max_workspace_bytes = *memory;
    const Answer answer = Must(Match(request, traits));
    EXPECT_THAT(answer.warnings, testing::IsEmpty());
    const std::vector<float> scores = answer.scores.ToVector<float>();
    ASSERT_EQ(scores.size(), expected.size());
    for (size_t i = 0; i < scores.size(); ++i) {
      ASSERT_NEAR(scores[i], static_cast<float>(expected[i].score), tolerance * expected[i].scale)
          << "at " << i << ", family " << static_cast<int>(traits.kernels) << ", "
          << traits.compute_units << " units, float64 " << traits.has_float64;
    }
  }
}

void ExpectReferenceForEveryMethod(Request request) {
  for (const TemplateMethod method : kMethods) {
    request.options.method = method;
    ExpectReference(request);
  }
}

Tensor Picture(ElementType type, Size size, const std::function<double(int, int)>& value_at) {
  std::vector<double> values;
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) values.push_back(value_at(x, y));
  }
  return MakeTensor(type, {size.height, size.width}, values);
}

Tensor Crop(const Tensor& image, const Rect& box) {
  const std::vector<double> values = image.ToVector<double>();
  return Picture(image.type(), {box.width, box.height}, [&](int x, int y) {
    return values[(box.y + y) * image.spec().columns() + box.x + x];
  });
}

Tensor Disk(ElementType type, Size size) {
  return Picture(type, size, [=](int x, int y) {
    const double distance = std::hypot((x + 0.5) / size.width - 0.5, (y + 0.5) / size.height - 0.5);
    return distance > 0.45 ? 0 : (IsFloat(type) ? 1 - distance : 255);
  });
}

std::vector<std::optional<Tensor>> EveryKindOfMask(Size size) {
  return {std::nullopt, Disk(kUint8, size), Disk(kFloat32, size)};
}

Request RandomRequest(Random& random) {
  const ElementType type = random.Pick({kUint8, kFloat32});
  const int channels = random.Pick({1, 1, 2, 3, 4});
  const int width = random.Pick({1, 3, 4, 7, 16, 33});
  const int height = random.Pick({5, 8, 13});
  Request request{random.Image(type, {height + random.Pick({0, 1, 6, 33}),
                                      width + random.Pick({0, 2, 3, 4, 41, 130}), channels}),
                  random.Image(type, {height, width, channels})};
  if (random.OneIn(2)) {
    request.mask = random.Integers(random.Pick({kUint8, kFloat32}),
                                   {height, width, random.Pick({1, channels})}, 0, 5);
  }
  return request;
}

TEST(Template, EqualsTheReferenceOnRandomRequests) {
  Random random(1);
  for (int i = 0; i < 72; ++i) {
    Request request = RandomRequest(random);
    request.options.method = kMethods[i % kMethods.size()];
    ExpectReference(request);
  }
}

TEST(Template, CrossesTilesPiecesAndBands) {
  Random random(2);
  ExpectReference({random.Image(kUint8, {200, 1100}), random.Image(kUint8, {3, 2})}, 10 << 20);
  ExpectReference({random.Image(kFloat32, {200, 1030}), random.Image(kFloat32, {2, 3})}, 12 << 20);
  ExpectReference(
      {random.Image(kUint8, {300, 300, 2}), random.Image(kUint8, {3, 4, 2}), Disk(kUint8, {4, 3})},
      12 << 20);
  for (const int width : {61, 62, 64, 65, 131}) {
    ExpectReference(
        {random.Image(kUint8, {40, 150, 3}), random.Image(kUint8, {33, width, 3}), {}, {kCcorr}});
  }
  ExpectReference({random.Image(kUint8, {40, 80, 2}), random.Image(kUint8, {34, 67, 2}),
                   random.Integers(kUint8, {34, 67, 2}, 0, 3)});
  ExpectReference({random.Image(kUint8, {1, 1}), random.Image(kUint8, {1, 1}), {}, {kSqdiff}});
}

// Its sums pass 2^32, and differ from each other by less than a float32 could hold.
TEST(Template, LargeBrightTemplatesAreExact) {
  Random random(3);
  const Tensor image = random.Integers(kUint8, {515, 518}, 254, 255);
  const Tensor pattern = Crop(image, {5, 2, 512, 512});
  DeviceTraits direct = Rig::Shared().traits();
  direct.has_float64 = false;
  for (const DeviceTraits& traits : {Rig::Shared().traits(), direct}) {
    const std::vector<float> scores =
        Must(Match({image, pattern, {}, {kSqdiff}}, traits)).scores.ToVector<float>();
    const auto expected = reference::MatchTemplate(image, pattern, {}, kSqdiff);
    for (size_t i = 0; i < scores.size(); ++i) EXPECT_EQ(scores[i], expected[i].score) << i;
    EXPECT_EQ(scores[19], 0);  // At (5, 2).
  }
  ExpectReference({image, pattern, Disk(kUint8, {512, 512})});
}

TEST(Template, MaskedBlackWindowScoresZero) {
  const Request request{MakeTensor(kUint8, {1, 3}, {0, 0, 9}),
                        MakeTensor(kUint8, {1, 2}, {1, 2}),
                        MakeTensor(kUint8, {1, 2}, {1, 1}),
                        {kCcorrNormed}};
  for (const DeviceTraits& traits : VariantsFor(request)) {
    EXPECT_THAT(Must(Match(request, traits)).scores.ToVector<float>(),
                ElementsAre(0, FloatNear(0.8944F, 1e-4F)));
  }
}

TEST(Template, LowContrastMatchesItself) {
  const Tensor image = MakeTensor(kFloat32, {1, 2}, {200, 200.25});
  for (const DeviceTraits& traits : Rig::Shared().variants()) {
    EXPECT_THAT(Must(Match({image, image}, traits)).scores.ToVector<float>(), ElementsAre(1));
  }
}

TEST(Template, EveryTileOfALargeImageScoresTheSame) {
  const std::vector<double> patch = Random(4).Image(kUint8, {16, 16}).ToVector<double>();
  for (const ElementType type : {kUint8, kFloat32}) {
    const Tensor image =
        Picture(type, {1024, 1024}, [&](int x, int y) { return patch[y % 16 * 16 + x % 16]; });
    const std::vector<float> scores =
        Must(Match({image, Crop(image, {0, 0, 16, 16})}, Rig::Shared().traits()))
            .scores.ToVector<float>();
    for (size_t i = 0; i < 4096; ++i) ASSERT_EQ(scores[(i / 64 * 1009 + i % 64) * 16], 1) << i;
  }
}

// The left is black, the middle flat but for a few pixels one step higher, and the right is noise.
TEST(Template, FlatAndNearlyFlatWindows) {
  for (const ElementType type : {kUint8, kFloat32}) {
    Random random(5);
    const double level = type == kUint8 ? 254 : 200.1F;
    const double higher = type == kUint8 ? 255 : std::nextafter(200.1F, 256.0F);
    const Tensor image = Picture(type, {90, 30}, [&](int x, int y) -> double {
      if (x < 20 || x >= 70) return x < 20 ? 0 : random.Between(0, 255);
      return x % 23 == 0 && y % 17 == 0 ? higher : level;
    });
    for (const std::optional<Tensor>& mask : EveryKindOfMask({9, 7})) {
      ExpectReferenceForEveryMethod({image, Crop(image, {75, 3, 9, 7}), mask});
      ExpectReference({image, Crop(image, {42, 14, 9, 7}), mask});
    }
  }
}

TEST(Template, FloatsOfAnyRange) {
  Random random(6);
  const Tensor pattern = random.Image(kFloat32, {5, 6});
  const std::function<double(int, int)> scenes[] = {
      [&](int x, int /*y*/) { return random.Real(1, 2) * std::pow(10, -x); },
      [&](int x, int y) { return x == 9 && y == 7 ? 1 : random.Real(0, 1e-37); },
      [&](int /*x*/, int /*y*/) { return 1e7 + random.Between(0, 3); },
      [&](int x, int y) {
        return x * y == 35 ? random.Pick({kNan, kInfinity}) : random.Real(0, 1);
      }};
  for (const auto& scene : scenes) {
    for (const std::optional<Tensor>& mask : EveryKindOfMask({6, 5})) {
      ExpectReferenceForEveryMethod({Picture(kFloat32, {37, 19}, scene), pattern, mask});
    }
  }
}

TEST(Template, NoDataScoresAsNanDoes) {
  const auto with = [](double hole) {
    Random random(6);
    return Picture(kFloat32, {37, 19},
                   [&](int x, int y) { return x == 9 && y == 7 ? hole : random.Real(0, 1); });
  };
  const Tensor pattern = Crop(with(0), {20, 10, 6, 5});
  for (const std::optional<Tensor>& mask : EveryKindOfMask({6, 5})) {
    for (const DeviceTraits& traits : Rig::Shared().variants()) {
      EXPECT_TRUE(Same(Must(Match({with(-3e38), pattern, mask}, traits)).scores,
                       Must(Match({with(kNan), pattern, mask}, traits)).scores));
    }
  }
}

TEST(Template, WarnsOfMoreDoubtsThanItCanSettle) {
  Random random(7);
  const Tensor image = Picture(kFloat32, {160, 160}, [&](int x, int y) {
    return x == 159 && y == 0 ? 1 : random.Real(0, 1e-30);
  });
  const Answer answer = Must(Match({image, Crop(image, {0, 0, 80, 80})}, Rig::Shared().traits()));
  EXPECT_THAT(answer.warnings, ElementsAre(HasSubstr("scores may be inexact")));
  EXPECT_THAT(answer.scores.ToVector<float>(), testing::Each(FloatNear(0, 1)));
}

TEST(Template, ReportsWhatOnlyThePixelsShow) {
  const Tensor ramp = MakeTensor(kFloat32, {1, 3}, {1, 2, 3});
  const auto row = [](ElementType type, const std::vector<double>& values) {
    return MakeTensor(type, {1, 3}, values);
  };
  const std::pair<Request, std::string> cases[] = {
      {{row(kUint8, {1, 2, 3}), row(kUint8, {7, 7, 7})}, "template is flat"},
      {{row(kUint8, {1, 2, 3}), row(kUint8, {7, 7, 9}), row(kUint8, {1, 9, 0})},
       "template is flat"},
      {{ramp, row(kFloat32, {0.1, 0.1, 5}), row(kFloat32, {0.3, 0.7, 0})}, "template is flat"},
      {{ramp, row(kFloat32, {1, kNan, 3}), {}, {kCcorr, PeakOptions()}}, "template holds a NaN"},
      {{row(kUint8, {1, 2, 3}), row(kUint8, {1, 2, 3}), row(kUint8, {0, 0, 0})},
       "mask is all zero"},
      {{ramp, ramp, row(kFloat32, {0, 0, 0})}, "mask is all zero"},
      {{ramp, ramp, row(kFloat32, {1, -1, 1})}, "mask holds a negative"},
      {{ramp, ramp, row(kFloat32, {1, kInfinity, 1})}, "mask holds a negative"}};
  for (const auto& [request, message] : cases) {
    for (const DeviceTraits& traits : VariantsFor(request)) {
      EXPECT_TRUE(IsInvalid(Match(request, traits).status(), message));
    }
  }
  ExpectReference({ramp, row(kFloat32, {1, kNan, 3}), row(kUint8, {1, 0, 1})});
  ExpectReference({ramp, row(kFloat32, {2, 2, 2}), {}, {kCcoeff}});
}

TEST(Template, RefusesBadRequestsBeforeRunning) {
  const Tensor image = Placeholder(kUint8, {20, 5000, 3});
  const Tensor pattern = Placeholder(kUint8, {4, 6, 3});
  const auto peaks = [](PeakOptions options) { return TemplateOptions{.peaks = options}; };
  const std::pair<Request, std::string> cases[] = {
      {{Placeholder(kInt16, {9, 9}), pattern}, "image.element_type is int16"},
      {{image, Placeholder(kUint8, {0, 6, 3})}, "template.shape is [0, 6, 3]"},
      {{image, Placeholder(kUint8, {4, 6})}, "the type and channels of image"},
      {{image, Placeholder(kFloat32, {4, 6, 3})}, "the type and channels of image"},
      {{pattern, image}, "template is 5000x20; it must fit inside image, which is 6x4"},
      {{image, Placeholder(kUint8, {4, 4097, 3})}, "no side may pass 4096"},
      {{image, pattern, Placeholder(kUint8, {6, 4})}, "mask is uint8 [6, 4]"},
      {{image, pattern, Placeholder(kUint8, {4, 6, 2})}, "mask is uint8 [4, 6, 2]"},
      {{image, pattern, {}, {TemplateMethod{7}}}, "options.method is 7"},
      {{image, pattern, {}, peaks({.max_count = 0})}, "options.peaks.max_count is 0"},
      {{image, pattern, {}, peaks({.threshold = kNan})}, "options.peaks.threshold is nan"},
      {{image, pattern, {}, peaks({.radius = Size{1, -1}})}, "options.peaks.radius.height is -1"}};
  for (const auto& [request, message] : cases) {
    EXPECT_TRUE(IsInvalid(engine::MakePlan(PlannerOf(request), {}, {}).status(), message));
  }
  const Request weighted{image, pattern, Placeholder(kFloat32, {4, 6})};
  EXPECT_TRUE(Fails(engine::MakePlan(PlannerOf(weighted), {.has_float64 = false}, {}).status(),
                    absl::StatusCode::kFailedPrecondition, "float64"));
}

// Each strip of rows is summed about its own mean, and here those are far apart, or weigh nothing.
TEST(Template, JoinsTheStripsOfATallTemplate) {
  Random random(11);
  const Tensor image = Picture(kFloat32, {9, 70},
                               [&](int /*x*/, int y) { return 1e6 + 50 * y + random.Real(0, 9); });
  const Tensor weights =
      Picture(kFloat32, {5, 43}, [&](int /*x*/, int y) { return y < 17 ? 0 : random.Real(0, y); });
  ExpectReferenceForEveryMethod({image, Crop(image, {2, 9, 5, 43})});
  ExpectReferenceForEveryMethod({image, Crop(image, {2, 9, 5, 43}), weights});
  const Tensor flat = Picture(kFloat32, {5, 43}, [](int /*x*/, int /*y*/) { return 0.1; });
  for (const DeviceTraits& traits : Rig::Shared().variants()) {
    EXPECT_TRUE(IsInvalid(Match({image, flat, weights}, traits).status(), "template is flat"));
  }
}

// With a template of one pixel and so few values, the map is full of ties.
TEST(TemplatePeaks, EqualTheReference) {
  Random random(8);
  for (int i = 0; i < 120; ++i) {
    const bool subtracts = random.OneIn(2);
    const Size radius{random.Pick({0, 1, 2, 9, 17, 40, 500}), random.Pick({0, 1, 5, 13, 500})};
    const PeakOptions options{random.Pick({1, 7, 300, 100'000}), random.Pick({4.0, 9.0, 250.0}),
                              radius};
    const Request request{random.Integers(kUint8, {random.Between(1, 40), random.Between(1, 90)}, 0,
                                          random.Pick({5, 255})),
                          MakeTensor(kUint8, {1, 1}, {1}),
                          {},
                          {subtracts ? kSqdiff : kCcorr, options}};
    for (const DeviceTraits& traits : Rig::Shared().variants()) {
      const Answer answer = Must(Match(request, traits));
      const std::vector<float> map = answer.scores.ToVector<float>();
      std::vector<int> boxes;
      std::vector<float> scores;
      for (const Point peak : reference::Peaks(answer.scores, radius, subtracts)) {
        const float score = map[peak.y * answer.scores.spec().columns() + peak.x];
        const bool passes = subtracts ? score <= options.threshold : score >= options.threshold;
        if (!passes || std::ssize(scores) == options.max_count) break;
        boxes.insert(boxes.end(), {peak.x, peak.y, 1, 1});
        scores.push_back(score);
      }
      ASSERT_EQ(answer.peaks[0].ToVector<int>(), boxes) << i;
      ASSERT_EQ(answer.peaks[2].ToVector<float>(), scores) << i;
    }
  }
}

TEST(TemplatePeaks, FindFractionsOfAPixel) {
  const auto blob = [](Size size, double centre_x, double centre_y) {
    return Picture(kFloat32, size, [=](int x, int y) {
      return std::exp(-(std::pow(x - centre_x, 2) + std::pow(y - centre_y, 2)) / 20);
    });
  };
  for (const TemplateMethod method : {kSqdiff, kCcoeffNormed}) {
    for (const DeviceTraits& traits : Rig::Shared().variants()) {
      const Answer answer = Must(
          Match({blob({60, 50}, 31.3, 19.6), blob({21, 19}, 10, 9), {}, {method, PeakOptions()}},
                traits));
      EXPECT_THAT(answer.peaks[0].ToVector<int>(), ElementsAre(21, 11, 21, 19));
      EXPECT_THAT(answer.peaks[1].ToVector<float>(),
                  ElementsAre(FloatNear(21.3F, 0.02F), FloatNear(10.6F, 0.02F)));
    }
  }
}

TEST(TemplatePeaks, WarnWhenTheDefaultCountCutsThemShort) {
  const Request request{Random(9).Image(kUint8, {40, 40}),
                        MakeTensor(kUint8, {1, 1}, {1}),
                        {},
                        {kCcorr, PeakOptions{.threshold = 0, .radius = Size{0, 0}}}};
  const Answer answer = Must(Match(request, Rig::Shared().traits()));
  EXPECT_EQ(answer.peaks[0].shape(), Shape({1000, 4}));
  EXPECT_THAT(answer.warnings, ElementsAre(HasSubstr("1600 peaks pass the threshold")));
}

TEST(Template, ABatchEqualsItsRequestsAlone) {
  Random random(10);
  for (const ElementType type : {kUint8, kFloat32}) {
    std::vector<engine::Planner> planners;
    for (const int side : {3, 17, 8}) {
      planners.push_back(PlannerOf({random.Image(type, {side + 20, side + 100, side % 4 + 1}),
                                    random.Image(type, {side, side + 1, side % 4 + 1})}));
    }
    for (const DeviceTraits& traits : Rig::Shared().variants()) {
      const std::vector<engine::JobResult> batch = Rig::Shared().RunBatch(planners, traits);
      for (size_t i = 0; i < planners.size(); ++i) {
        EXPECT_TRUE(Same(batch[i].tensors[0], Rig::Shared().Run(planners[i], traits)[0]));
      }
    }
  }
}

}  // namespace
}  // namespace ocula::test
