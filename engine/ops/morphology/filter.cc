#include "engine/ops/morphology/filter.h"

#include <algorithm>

#include "engine/core/arithmetic.h"

namespace ocula::engine::morphology {
namespace {

// Whether a rectangle is quicker as a row and then a column, each of which needs less of its
// surroundings than the whole would.
bool SplitsIntoLines(Size size, DeviceKind kernels) {
  if (kernels == DeviceKind::kCpu) return std::min(size.width, size.height) > 64;
  return size.width > 1 && size.height > kTallestWholeRectangle;
}

// One axis of an image with its border. It finds short offsets that reach the same pixels as long
// ones, so that time and memory follow the image when an element is far larger.
class Axis {
 public:
  Axis(int64_t size, Border border)
      : mirrors_(border == Border::kReflect || border == Border::kReflect101),
        limit_(!mirrors_ ? size
                         : std::max<int64_t>(2 * size - (border == Border::kReflect ? 0 : 2), 1)) {}

  // For the end of a range that includes 0.
  int Clamp(int64_t offset) const { return Narrow(std::clamp(offset, -limit_, limit_)); }

  // For any range, with both ends included.
  std::pair<int, int> Shorten(int first, int last) const {
    if (!mirrors_) return {Clamp(first), Clamp(last)};
    const int start = Narrow(first % limit_);
    return {start, start + Clamp(last - first)};
  }

 private:
  bool mirrors_;
  // The period of a mirroring border. Past any other, nothing changes from this far on.
  int64_t limit_;
};

std::vector<ElementRun> FitRuns(std::vector<ElementRun> runs, const Axis& across,
                                const Axis& down) {
  for (ElementRun& run : runs) {
    const auto [first, last] = across.Shorten(run.left, run.right - 1);
    run = {down.Shorten(run.y, run.y).first, first, last + 1};
  }
  std::ranges::sort(runs);
  std::vector<ElementRun> joined;
  for (const ElementRun& run : runs) {
    if (!joined.empty() && joined.back().y == run.y && joined.back().right >= run.left) {
      joined.back().right = std::max(joined.back().right, run.right);
    } else {
      joined.push_back(run);
    }
  }
  return joined;
}

std::vector<ElementRun> RectangleRuns(int top, int bottom, int left, int right) {
  std::vector<ElementRun> runs;
  for (int y = top; y <= bottom; ++y) runs.push_back({y, left, right + 1});
  return runs;
}

// As in OpenCV, a rectangle's iterations fold into one larger rectangle.
std::vector<std::vector<ElementRun>> FoldRectangle(const Rect& bounds, int64_t iterations,
                                                   const Axis& across, const Axis& down,
                                                   DeviceKind kernels) {
  const int top = down.Clamp(iterations * bounds.y);
  const int bottom = down.Clamp(iterations * (bounds.y + bounds.height - 1));
  const int left = across.Clamp(iterations * bounds.x);
  const int right = across.Clamp(iterations * (bounds.x + bounds.width - 1));
  if (!SplitsIntoLines({right - left + 1, bottom - top + 1}, kernels))
    return {RectangleRuns(top, bottom, left, right)};
  return {RectangleRuns(0, 0, left, right), RectangleRuns(top, bottom, 0, 0)};
}

}  // namespace

Filter::Filter(PlanBuilder& plan, const TensorSpec& image, const Element& element, int iterations,
               const Outside& outside) {
  const DeviceKind kernels = plan.device().kernels;
  const auto make_pass = kernels == DeviceKind::kCpu ? MakeStripsPass : MakeTilesPass;
  const Axis across(image.columns(), outside.border);
  const Axis down(image.rows(), outside.border);
  if (element.is_rectangle || iterations == 0) {
    for (const auto& runs :
         FoldRectangle(BoundsOf(element.runs), iterations, across, down, kernels))
      passes_.push_back(make_pass(plan, image, runs, outside));
  } else {
    passes_.push_back(make_pass(plan, image, FitRuns(element.runs, across, down), outside));
    repeats_ = iterations;
  }
}

DeviceTensor Filter::Apply(ImageView source, const PassOutput& output) const {
  for (size_t pass = 0; pass + 1 < repeats_ * passes_.size(); ++pass)
    source = ImageView(passes_[pass % passes_.size()](source, {source.whole(), output.extreme}));
  return passes_.back()(source, output);
}

}  // namespace ocula::engine::morphology
