// From proto/ocula/v1/morphology.proto.
#pragma once

#include <optional>
#include <variant>

#include "ocula/geometry.h"
#include "ocula/tensor.h"

namespace ocula {

// generated: enum MorphologyOperation ElementShape Border
enum class MorphologyOperation {
  kErode = 1,
  kDilate,
  kOpen,
  kClose,
  kGradient,
  kTopHat,
  kBlackHat,
  kHitMiss
};
enum class ElementShape { kRectangle = 1, kEllipse, kCross, kDiamond };
enum class Border { kIgnore = 1, kConstant, kReplicate, kReflect, kReflect101 };
// end generated

// generated: struct ShapedElement StructuringElement MorphologyOptions

struct ShapedElement {
  // Which cells belong to it.
  ElementShape shape = ElementShape::kRectangle;
  // Its width and height. Each side from 1 to 2047, in pixels.
  Size size = {3, 3};

  bool operator==(const ShapedElement&) const = default;
};

struct StructuringElement {
  // ShapedElement: A standard shape. For hit-miss its cells are all 1.
  // Tensor: uint8 or int8 [height, width], each side from 1 to 2047. Non-zero cells belong to the
  // element, and there must be one. For hit-miss every cell is 1 (foreground), -1 (background) or 0
  // (either).
  std::variant<ShapedElement, Tensor> cells;
  // The cell that lies on the output pixel. By default (width / 2, height / 2).
  std::optional<Point> anchor;
};

struct MorphologyOptions {
  // What to do.
  MorphologyOperation operation = MorphologyOperation::kErode;
  // The neighbourhood that it looks at.
  StructuringElement element;
  // How often each erosion and dilation is applied. From 0 to 1000.
  int iterations = 1;
  // What lies outside the image.
  Border border = Border::kIgnore;
  // The value of a constant border, for every channel. It is rounded and saturated to the image's
  // type, and must be 0 with any other border. A number.
  double border_value = 0;
  // The part of the image to filter and return. It must lie inside it and not be empty. The result
  // is that of the whole image, cropped, unless `isolated`.
  std::optional<Rect> region;
  // Whether the region is filtered as an image by itself, with the border just outside it in place
  // of its real neighbours.
  bool isolated = false;
};
// end generated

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

}  // namespace ocula
