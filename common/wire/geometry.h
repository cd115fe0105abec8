// Points, sizes and rectangles, to and from their protocol messages.
#pragma once

#include "ocula/geometry.h"
#include "ocula/v1/geometry.pb.h"

namespace ocula::wire {

inline Point FromWire(const v1::Point& message) { return {message.x(), message.y()}; }
inline Size FromWire(const v1::Size& message) { return {message.width(), message.height()}; }
inline Rect FromWire(const v1::Rect& message) {
  return {message.x(), message.y(), message.width(), message.height()};
}

inline void ToWire(Point point, v1::Point& message) {
  message.set_x(point.x);
  message.set_y(point.y);
}

inline void ToWire(Size size, v1::Size& message) {
  message.set_width(size.width);
  message.set_height(size.height);
}

inline void ToWire(const Rect& rect, v1::Rect& message) {
  message.set_x(rect.x);
  message.set_y(rect.y);
  message.set_width(rect.width);
  message.set_height(rect.height);
}

}  // namespace ocula::wire
