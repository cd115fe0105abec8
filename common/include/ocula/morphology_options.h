// proto/ocula/v1/morphology.proto gives each option's meaning and limits. Enums have its values.
#pragma once

#include <optional>
#include <variant>

#include "ocula/geometry.h"
#include "ocula/tensor.h"

namespace ocula {

enum class MorphologyOperation {
  kErode = 1,
  kDilate,
  kOpen,
  kClose,
  kGradient,
  kTopHat,
  kBlackHat,
  kHitMiss,
};
enum class ElementShape { kRectangle = 1, kEllipse, kCross, kDiamond };
enum class Border { kIgnore = 1, kConstant, kReplicate, kReflect, kReflect101 };

struct ShapedElement {
  ElementShape shape = ElementShape::kRectangle;
  Size size = {3, 3};
};

struct StructuringElement {
  // A standard shape, or a uint8 or int8 mask whose non-zero cells belong to the element. For
  // hit-miss, 1 is foreground and -1 background.
  std::variant<ShapedElement, Tensor> cells;
  // The centre by default.
  std::optional<Point> anchor;
};

inline StructuringElement Rectangle(int width, int height) {
  return {ShapedElement{ElementShape::kRectangle, {width, height}}, {}};
}
inline StructuringElement Ellipse(int width, int height) {
  return {ShapedElement{ElementShape::kEllipse, {width, height}}, {}};
}
inline StructuringElement Cross(int width, int height) {
  return {ShapedElement{ElementShape::kCross, {width, height}}, {}};
}
inline StructuringElement Diamond(int width, int height) {
  return {ShapedElement{ElementShape::kDiamond, {width, height}}, {}};
}

struct MorphologyOptions {
  MorphologyOperation operation = MorphologyOperation::kErode;
  StructuringElement element;
  int iterations = 1;
  Border border = Border::kIgnore;
  double border_value = 0;
  // The part of the image to filter and return. The whole image by default.
  std::optional<Rect> region;
  // Whether the border, instead of its real neighbours, surrounds the region.
  bool isolated = false;
};

}  // namespace ocula
