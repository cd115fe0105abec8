#include "engine/ops/morphology/element.h"

#include <algorithm>
#include <cmath>

#include "engine/core/arithmetic.h"
#include "engine/core/checks.h"

namespace ocula::engine {
namespace {

constexpr int kMaxSide = 2047;

absl::StatusOr<Size> SizeOfCells(const StructuringElement& element) {
  if (const auto* shaped = std::get_if<ShapedElement>(&element.cells)) {
    const auto [width, height] = shaped->size;
    OCULA_RETURN_IF_ERROR(CheckRange("options.element.shaped.size.width", width, 1, kMaxSide));
    OCULA_RETURN_IF_ERROR(CheckRange("options.element.shaped.size.height", height, 1, kMaxSide));
    return shaped->size;
  }
  const TensorSpec& mask = std::get<Tensor>(element.cells).spec();
  if (mask.type != ElementType::kUint8 || mask.shape.size() != 2 || mask.bytes() == 0 ||
      std::max(mask.rows(), mask.columns()) > kMaxSide) {
    return Invalid("options.element.mask is ", mask.ToString(),
                   "; it must be uint8 [height, width], each from 1 to ", kMaxSide);
  }
  return Size{Narrow(mask.columns()), Narrow(mask.rows())};
}

// How far row `y` of an ellipse or a diamond reaches to either side of the centre column.
int Reach(ElementShape shape, Size size, int y) {
  const int half_width = size.width / 2;
  const int half_height = size.height / 2;
  const int rise = std::abs(y - half_height);
  if (shape == ElementShape::kDiamond) return half_height - rise;
  if (half_height == 0) return 0;
  const double square = half_height * half_height;
  return static_cast<int>(std::nearbyint(half_width * std::sqrt((square - rise * rise) / square)));
}

std::vector<Run> RunsOfShape(const ShapedElement& shaped, Point anchor) {
  const auto [width, height] = shaped.size;
  std::vector<Run> runs;
  for (int y = 0; y < height; ++y) {
    if (shaped.shape == ElementShape::kRectangle ||
        (shaped.shape == ElementShape::kCross && y == anchor.y)) {
      runs.push_back({y, 0, width});
    } else if (shaped.shape == ElementShape::kCross) {
      runs.push_back({y, anchor.x, anchor.x + 1});
    } else {
      const int reach = Reach(shaped.shape, shaped.size, y);
      runs.push_back({y, std::max(width / 2 - reach, 0), std::min(width / 2 + reach + 1, width)});
    }
  }
  return runs;
}

std::vector<Run> RunsOfMask(const Tensor& mask, Size size) {
  std::vector<Run> runs;
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      if (mask.row(y)[x] == std::byte{0}) continue;
      if (x == 0 || mask.row(y)[x - 1] == std::byte{0}) runs.push_back({y, x, x});
      ++runs.back().right;
    }
  }
  return runs;
}

}  // namespace

absl::StatusOr<Element> ResolveElement(const StructuringElement& element) {
  OCULA_ASSIGN_OR_RETURN(const Size size, SizeOfCells(element));
  const Point anchor = element.anchor.value_or(Point{size.width / 2, size.height / 2});
  OCULA_RETURN_IF_ERROR(CheckRange("options.element.anchor.x", anchor.x, 0, size.width - 1));
  OCULA_RETURN_IF_ERROR(CheckRange("options.element.anchor.y", anchor.y, 0, size.height - 1));

  const auto* shaped = std::get_if<ShapedElement>(&element.cells);
  Element resolved{shaped != nullptr ? RunsOfShape(*shaped, anchor)
                                     : RunsOfMask(std::get<Tensor>(element.cells), size)};
  if (resolved.runs.empty())
    return Invalid("options.element.mask is all zero; set at least one cell");
  int cells = 0;
  for (Run& run : resolved.runs) {
    cells += run.right - run.left;
    run = {run.y - anchor.y, run.left - anchor.x, run.right - anchor.x};
  }
  resolved.is_rectangle = cells == size.width * size.height;
  return resolved;
}

}  // namespace ocula::engine
