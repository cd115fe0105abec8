#include "engine/ops/morphology/element.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/functional/function_ref.h"
#include "engine/core/arithmetic.h"
#include "engine/core/checks.h"

namespace ocula::engine::morphology {
namespace {

// generated: most ShapedElement.size kMaxSide
inline constexpr int kMaxSide = 2047;
// end generated

absl::StatusOr<Size> SizeOfCells(const StructuringElement& element) {
  if (const auto* shaped = std::get_if<ShapedElement>(&element.cells)) return shaped->size;
  const TensorSpec& mask = std::get<Tensor>(element.cells).spec();
  if (SizeOf(mask.type) != 1 || mask.shape.size() != 2 || mask.bytes() == 0 ||
      std::max(mask.rows(), mask.columns()) > kMaxSide) {
    return Invalid("options.element.mask is ", mask.ToString(),
                   "; it must be uint8 or int8 [height, width], each from 1 to ", kMaxSide);
  }
  return Size{Narrow(mask.columns()), Narrow(mask.rows())};
}

// How far row `y` of an ellipse or a diamond reaches to either side of the centre column.
int HalfWidth(ElementShape shape, Size size, int y) {
  const int half_width = size.width / 2;
  const int half_height = size.height / 2;
  const int rise = std::abs(y - half_height);
  if (shape == ElementShape::kDiamond) return half_height - rise;
  if (half_height == 0) return 0;
  const double square = half_height * half_height;
  return static_cast<int>(std::nearbyint(half_width * std::sqrt((square - rise * rise) / square)));
}

std::vector<ElementRun> RunsOfShape(const ShapedElement& shaped, Point anchor) {
  const auto [width, height] = shaped.size;
  std::vector<ElementRun> runs;
  for (int y = 0; y < height; ++y) {
    if (shaped.shape == ElementShape::kRectangle ||
        (shaped.shape == ElementShape::kCross && y == anchor.y)) {
      runs.push_back({y, 0, width});
    } else if (shaped.shape == ElementShape::kCross) {
      runs.push_back({y, anchor.x, anchor.x + 1});
    } else {
      const int half_width = HalfWidth(shaped.shape, shaped.size, y);
      runs.push_back(
          {y, std::max(width / 2 - half_width, 0), std::min(width / 2 + half_width + 1, width)});
    }
  }
  return runs;
}

// The runs of the cells whose value `belongs`.
std::vector<ElementRun> RunsOfMask(const Tensor& mask, absl::FunctionRef<bool(int)> belongs) {
  const bool is_signed = mask.type() == ElementType::kInt8;
  std::vector<ElementRun> runs;
  for (int y = 0; y < mask.spec().rows(); ++y) {
    bool in_run = false;
    for (int x = 0; x < mask.spec().columns(); ++x) {
      const std::byte cell = mask.row(y)[x];
      const bool was_in_run = std::exchange(
          in_run, belongs(is_signed ? std::to_integer<int8_t>(cell) : std::to_integer<int>(cell)));
      if (in_run && !was_in_run) runs.push_back({y, x, x});
      if (in_run) ++runs.back().right;
    }
  }
  return runs;
}

// The cells whose value `belongs`, which may be none. A shape's cells are 1.
absl::StatusOr<Element> SelectCells(const StructuringElement& element,
                                    absl::FunctionRef<bool(int)> belongs) {
  OCULA_ASSIGN_OR_RETURN(const Size size, SizeOfCells(element));
  const Point anchor = element.anchor.value_or(Point{size.width / 2, size.height / 2});
  OCULA_RETURN_IF_ERROR(CheckRange("options.element.anchor.x", anchor.x, 0, size.width - 1));
  OCULA_RETURN_IF_ERROR(CheckRange("options.element.anchor.y", anchor.y, 0, size.height - 1));

  Element selected;
  if (const auto* mask = std::get_if<Tensor>(&element.cells)) {
    selected.runs = RunsOfMask(*mask, belongs);
  } else if (belongs(1)) {
    selected.runs = RunsOfShape(std::get<ShapedElement>(element.cells), anchor);
  }
  int cells = 0;
  for (ElementRun& run : selected.runs) {
    cells += run.length();
    run = {run.y - anchor.y, run.left - anchor.x, run.right - anchor.x};
  }
  selected.is_rectangle = cells == size.width * size.height;
  return selected;
}

}  // namespace

absl::StatusOr<Element> ResolveElement(const StructuringElement& element) {
  OCULA_ASSIGN_OR_RETURN(Element resolved,
                         SelectCells(element, [](int cell) { return cell != 0; }));
  if (resolved.runs.empty())
    return Invalid("options.element.mask is all zero; set at least one cell");
  return resolved;
}

absl::StatusOr<HitMissElement> ResolveHitMissElement(const StructuringElement& element) {
  HitMissElement halves;
  OCULA_ASSIGN_OR_RETURN(halves.foreground,
                         SelectCells(element, [](int cell) { return cell > 0; }));
  OCULA_ASSIGN_OR_RETURN(halves.background,
                         SelectCells(element, [](int cell) { return cell < 0; }));
  if (const auto* mask = std::get_if<Tensor>(&element.cells)) {
    for (const int cell : mask->ToVector<int>()) {
      if (std::abs(cell) <= 1) continue;
      return Invalid("options.element.mask has a cell of ", cell,
                     "; for hit-miss each must be 1, 0 or, in an int8 mask, -1");
    }
  }
  return halves;
}

Rect BoundsOf(const std::vector<ElementRun>& runs) {
  const int left = std::ranges::min(runs, {}, &ElementRun::left).left;
  const int right = std::ranges::max(runs, {}, &ElementRun::right).right;
  return {left, runs.front().y, right - left, runs.back().y + 1 - runs.front().y};
}

bool FillsBounds(const std::vector<ElementRun>& runs) {
  const Rect bounds = BoundsOf(runs);
  return std::ranges::count(runs, bounds.width, &ElementRun::length) == bounds.height;
}

}  // namespace ocula::engine::morphology
