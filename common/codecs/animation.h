// The frames of an animated PNG, WebP or GIF file, each of which is drawn over those before it.
#pragma once

#include <functional>
#include <vector>

#include "common/codecs/canvas.h"
#include "common/codecs/codecs.h"

namespace ocula::codecs {

struct AnimationFrame {
  // What becomes of its area before the next frame is drawn.
  enum class Disposal : uint8_t { kKeep, kClear, kRestore };

  int64_t x = 0;
  int64_t y = 0;
  int64_t width = 0;
  int64_t height = 0;
  bool blends = false;  // By its alpha. Otherwise it replaces what is there.
  Disposal disposal = Disposal::kKeep;
  // Fills a BGRA canvas of the frame's size and the animation's type.
  std::function<absl::Status(Canvas&)> draw;
};

// The canvas starts as transparent black. `format` names the file in errors.
OpenedImage NewAnimation(const char* format, const ImageHeader& header,
                         std::vector<AnimationFrame> frames);

}  // namespace ocula::codecs
