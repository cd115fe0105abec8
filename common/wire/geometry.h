// Rectangles from their protocol message.
#pragma once

#include "ocula/geometry.h"
#include "ocula/v1/geometry.pb.h"

namespace ocula::wire {

inline Rect ReadRect(const v1::Rect& message) {
  return {message.x(), message.y(), message.width(), message.height()};
}

}  // namespace ocula::wire
