#include "engine/ops/known_answers.h"

#include <algorithm>
#include <cmath>

#include "engine/ops/cascade/known_answer.h"
#include "engine/ops/grey/grey.h"
#include "engine/ops/image/threshold.h"
#include "engine/ops/match/select.h"
#include "engine/ops/planners.h"
#include "engine/ops/template/template.h"

namespace ocula::engine {
namespace {

// Not multiples of any tile.
constexpr int kWidth = 301;
constexpr int kHeight = 70;

template <typename T, typename ValueAt>
std::vector<T> Grid(int width, int height, const ValueAt& value_at) {
  std::vector<T> values;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) values.push_back(static_cast<T>(value_at(x, y)));
  }
  return values;
}

template <typename T, typename ValueAt>
Tensor Image(int width, int height, const ValueAt& value_at) {
  return *Tensor::FromVector({height, width}, Grid<T>(width, height, value_at));
}

// Waves that move by (2, 1), in frames large enough for the kernels of large layers.
KnownAnswer FlowCheck() {
  static constexpr Size kSize = {801, 600};
  const auto frame = [](int shift_x, int shift_y) {
    return Image<uint8_t>(kSize.width, kSize.height, [=](int x, int y) {
      return 128 + 60 * std::sin((x - shift_x) / 5.0) + 60 * std::cos((y - shift_y) / 4.0);
    });
  };
  const auto is_right = [](const std::vector<Tensor>& results) {
    constexpr int kMargin = 40;
    const std::vector<float> flow = results[0].ToVector<float>();
    for (int y = kMargin; y < kSize.height - kMargin; ++y) {
      for (int x = kMargin; x < kSize.width - kMargin; ++x) {
        const size_t at = 2 * static_cast<size_t>(y * kSize.width + x);
        if (const bool near = std::hypot(flow[at] - 2, flow[at + 1] - 1) < 0.1; !near) return false;
      }
    }
    return true;
  };
  return {"flow",
          FlowPlanner(frame(0, 0), frame(2, 1), {}, {.levels = 3, .iterations = 3}),
          is_right,
          {"farneback"}};
}

// A texture that never repeats within the search, moved by (3, 2).
KnownAnswer BlockFlowCheck() {
  const auto frame = [](int shift_x, int shift_y) {
    return Image<uint8_t>(kWidth, kHeight, [=](int x, int y) {
      const int mixed = (x - shift_x + 7) * 31 + (y - shift_y + 7) * 59;
      return mixed * mixed % 251;
    });
  };
  const auto is_right = [](const std::vector<Tensor>& results) {
    return results[0].ToVector<int>() == Grid<int>(2 * 9, 2, [](int element, int /*y*/) {
             return element % 2 == 0 ? 3 * 32 : 2 * 32;
           });
  };
  return {"block matching",
          BlockFlowPlanner(frame(0, 0), frame(3, 2), {}, {.max_range = {3, 3}},
                           {.layout = FlowGrid{4}, .vector_type = ElementType::kInt16}),
          is_right,
          {"block", "flow"}};
}

// Row y spells y in base 256, times `scale`, so each row is its own nearest and no other's.
template <typename T>
KnownAnswer MatchCheck(Norm norm, int length, double scale, int count) {
  const Tensor rows =
      Image<T>(length, count, [scale](int x, int y) { return (y >> x % 2 * 8) % 256 * scale; });
  const auto planner = [=](PlanBuilder& plan) {
    const Metric metric(rows.type(), length, norm);
    const PackedRows packed = Packer(plan, metric).Pack(plan.Upload(rows));
    PlanNearest(plan, metric, {{packed, {{packed}}, 2, metric.MaxSum()}});
    return absl::OkStatus();
  };
  const auto is_right = [count](const std::vector<Tensor>& results) {
    const Neighbours found = ReadNearest(results[0], results[1], 2);
    for (int query = 0; query < count; ++query) {
      const auto list = found.of(query);
      if (list.size() != 2 || list[0].position != query || list[0].sum != 0 || list[1].sum == 0)
        return false;
    }
    return true;
  };
  return {"match", planner, is_right, {"match"}};
}

// Dilating a point gives the element, which has the offsets that `covers` says.
KnownAnswer MorphologyCheck(StructuringElement element,
                            const std::function<bool(int, int)>& covers) {
  const auto around_point = [](const auto& is_lit) {
    return [is_lit](int x, int y) { return is_lit(std::abs(x - 64), std::abs(y - 32)) ? 200 : 7; };
  };
  const auto point = around_point([](int x, int y) { return x + y == 0; });
  return {
      "morphology",
      MorphologyPlanner(Image<uint8_t>(kWidth, kHeight, point),
                        {.operation = MorphologyOperation::kDilate, .element = std::move(element)}),
      [expected = around_point(covers)](const std::vector<Tensor>& results) {
        return results[0].ToVector<int>() == Grid<int>(kWidth, kHeight, expected);
      },
      {"morphology"}};
}

// On a GPU, the smallest squares and disks each have a program.
void AddMorphologyChecks(std::vector<KnownAnswer>& checks) {
  checks.push_back(MorphologyCheck(Diamond(9, 9), [](int x, int y) { return x + y <= 4; }));
  for (const int radius : {1, 2}) {
    const int side = 2 * radius + 1;
    checks.push_back(MorphologyCheck(Rectangle(side, side),
                                     [radius](int x, int y) { return std::max(x, y) <= radius; }));
    checks.push_back(MorphologyCheck(Ellipse(side, side), [radius](int x, int y) {
      return y < radius ? x <= radius : y == radius && x == 0;
    }));
  }
}

KnownAnswer IntegralCheck() {
  const auto table = [](int pixel) {
    return Grid<int>(kWidth + 1, kHeight + 1, [pixel](int x, int y) { return pixel * x * y; });
  };
  const Tensor image = Image<uint8_t>(kWidth, kHeight, [](int /*x*/, int /*y*/) { return 3; });
  // The default types where the device has them, since their kernels are the ones to have ready.
  const auto planner = [image](PlanBuilder& plan) {
    const ElementType type =
        plan.device().has_float64 ? ElementType::kFloat64 : ElementType::kInt64;
    return IntegralPlanner(image, {.squared = true, .squared_type = type})(plan);
  };
  return {"integral",
          planner,
          [table](const std::vector<Tensor>& results) {
            return results[0].ToVector<int>() == table(3) && results[1].ToVector<int>() == table(9);
          },
          {"integral"}};
}

// A piece of a texture is found where it was cut from.
KnownAnswer TemplateCheck(int side) {
  const auto texture = [](int left, int top) {
    return [=](int x, int y) { return (x + left) * (x + left) * (y + top + 1) % 1009 % 256; };
  };
  const Tensor image = Image<uint8_t>(kWidth, kHeight + side, texture(0, 0));
  const Tensor pattern = Image<uint8_t>(side, side, texture(100, 30));
  static constexpr TemplateOptions kOptions = {.peaks = PeakOptions{}};
  const auto planner = [=](PlanBuilder& plan) {
    const absl::StatusOr<TemplateMatch> match =
        PlanTemplateMatch(plan, plan.Upload(image), plan.Upload(pattern), {}, kOptions);
    if (!match.ok()) return match.status();
    for (const DeviceTensor& tensor : match->for_host) plan.Download(tensor);
    return absl::OkStatus();
  };
  return {"template",
          planner,
          [side](const std::vector<Tensor>& results) {
            std::vector<std::string> warnings;
            const auto peaks = FinishTemplateMatch(results, kOptions, warnings);
            return peaks.ok() && peaks->front().ToVector<int>() == std::vector{100, 30, side, side};
          },
          {"template"}};
}

// Equal channels are their own grey.
KnownAnswer GreyCheck() {
  const auto ramp = [](int x, int y) { return x / 2 + y; };
  const Tensor colours = *Tensor::FromVector(
      {kHeight, kWidth, 3},
      Grid<uint8_t>(3 * kWidth, kHeight, [ramp](int x, int y) { return ramp(x / 3, y); }));
  const auto planner = [colours](PlanBuilder& plan) {
    plan.Download(PlanGrey(plan, plan.Upload(colours), ChannelOrder::kBgr));
    return absl::OkStatus();
  };
  return {"grey",
          planner,
          [ramp](const std::vector<Tensor>& results) {
            return results[0].ToVector<int>() == Grid<int>(kWidth, kHeight, ramp);
          },
          {"grey"}};
}

// The core check. The image steps of pipelines share one program.
KnownAnswer ImageStepCheck() {
  const Tensor ramp = Image<uint8_t>(kWidth, kHeight, [](int x, int y) { return x / 2 + y; });
  const auto planner = [ramp](PlanBuilder& plan) {
    plan.Download(PlanThreshold(plan, plan.Upload(ramp), 99, false));
    return absl::OkStatus();
  };
  return {"image step", planner, [](const std::vector<Tensor>& results) {
            return results[0].ToVector<int>() == Grid<int>(kWidth, kHeight, [](int x, int y) {
                     return x / 2 + y > 99 ? 255 : 0;
                   });
          }};
}

}  // namespace

std::vector<KnownAnswer> KnownAnswers() {
  std::vector<KnownAnswer> checks = {
      FlowCheck(), BlockFlowCheck(), MatchCheck<uint8_t>(Norm::kL2, 128, 1, kWidth),
      MatchCheck<float>(Norm::kL2, 128, 0.5, kWidth),
      // So many queries select with another kernel.
      MatchCheck<uint8_t>(Norm::kHamming, 32, 1, 4096), IntegralCheck(), DetectCheck(),
      LbpDetectCheck(), TemplateCheck(16), ImageStepCheck(), GreyCheck()};
  AddMorphologyChecks(checks);
  return checks;
}

}  // namespace ocula::engine
