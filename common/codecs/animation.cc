#include "common/codecs/animation.h"

#include <algorithm>
#include <cstring>

#include "common/codecs/samples.h"

namespace ocula::codecs {
namespace {

using Disposal = AnimationFrame::Disposal;

// Draws a BGRA pixel on one of `channels`. Samples have `size` bytes.
void DrawPixel(const uint8_t* source, bool blends, int size, int64_t channels, uint8_t* target) {
  const uint64_t opaque = size == 1 ? 255 : 65535, alpha = LoadSample(source, 3, size);
  if (!blends || alpha == opaque) {
    std::memcpy(target, source, channels * size);
    return;
  }
  if (alpha == 0) return;
  const uint64_t over = alpha * opaque;
  const uint64_t under = (channels == 4 ? LoadSample(target, 3, size) : opaque) * (opaque - alpha);
  for (int64_t i = 0; i < std::min<int64_t>(channels, 3); ++i) {
    const uint64_t sum = over * LoadSample(source, i, size) + under * LoadSample(target, i, size);
    StoreSample(target, i, size, (sum + (over + under) / 2) / (over + under));
  }
  if (channels == 4) StoreSample(target, 3, size, (over + under + opaque / 2) / opaque);
}

class Animation final : public ImagePages {
 public:
  Animation(const ImageHeader& header, std::vector<AnimationFrame> frames)
      : header_(header), frames_(std::move(frames)) {}

  int count() const override { return static_cast<int>(frames_.size()); }

  absl::StatusOr<Tensor> Decode(int page, const AdmitImage& admit) override {
    OCULA_RETURN_IF_ERROR(CheckPage(page, count()));
    OCULA_ASSIGN_OR_RETURN(Canvas result, Canvas::Create(header_, admit));
    OCULA_RETURN_IF_ERROR(GoTo(page));
    std::memcpy(result.row(0), canvas_.row(0), result.spec().bytes());
    OCULA_RETURN_IF_ERROR(Draw(frames_[page], result));
    // The next frame is likely to be wanted, so this one is not drawn twice.
    if (page + 1 < count()) {
      if (frames_[page].disposal == Disposal::kKeep)
        std::memcpy(canvas_.row(0), result.row(0), result.spec().bytes());
      if (frames_[page].disposal == Disposal::kClear) Clear(frames_[page]);
      ++next_;
    }
    return result.Upright();
  }

 private:
  // Whether nothing before it shows through it, or comes back after it.
  bool IsKeyFrame(const AnimationFrame& frame) const {
    return frame.width == header_.width && frame.height == header_.height && !frame.blends &&
           frame.disposal != Disposal::kRestore;
  }

  // Leaves the canvas as that frame finds it.
  absl::Status GoTo(int page) {
    int first = page;
    int64_t pixels = 0;
    for (; first > 0 && first != next_ && !IsKeyFrame(frames_[first]); --first) {
      pixels += frames_[first - 1].width * frames_[first - 1].height;
      if (pixels > kMaxDecodedPixels) {
        return Exhausted(
            "frame ", page, " is drawn over more than ", kMaxDecodedPixels,
            " pixels of earlier ones, and no more are decoded; send it as an image of its own");
      }
    }
    if (first != std::exchange(next_, -1)) {
      OCULA_ASSIGN_OR_RETURN(canvas_, Canvas::Create(header_));
    }
    for (const AnimationFrame& frame : std::span(frames_).subspan(first, page - first)) {
      if (frame.disposal == Disposal::kKeep) OCULA_RETURN_IF_ERROR(Draw(frame, canvas_));
      if (frame.disposal == Disposal::kClear) Clear(frame);
    }
    next_ = page;
    return absl::OkStatus();
  }

  int64_t pixel_bytes() const { return int64_t{header_.channels} * SizeOf(header_.type); }

  void Clear(const AnimationFrame& frame) {
    for (int64_t y = frame.y; y < frame.y + frame.height; ++y)
      std::memset(canvas_.row(y) + frame.x * pixel_bytes(), 0, frame.width * pixel_bytes());
  }

  absl::Status Draw(const AnimationFrame& frame, Canvas& target) const {
    OCULA_ASSIGN_OR_RETURN(Canvas own,
                           Canvas::Create({frame.width, frame.height, 4, header_.type}));
    OCULA_RETURN_IF_ERROR(frame.draw(own));
    const int size = SizeOf(header_.type);
    const int64_t step = pixel_bytes();
    for (int64_t y = 0; y < frame.height; ++y) {
      uint8_t* const row = target.row(frame.y + y) + frame.x * step;
      for (int64_t x = 0; x < frame.width; ++x)
        DrawPixel(own.row(y) + x * 4 * size, frame.blends, size, header_.channels, row + x * step);
    }
    return absl::OkStatus();
  }

  const ImageHeader header_;
  const std::vector<AnimationFrame> frames_;
  Canvas canvas_;
  int next_ = -1;  // The frame that the canvas is ready for, if any.
};

}  // namespace

OpenedImage NewAnimation(const char* format, const ImageHeader& header,
                         std::vector<AnimationFrame> frames) {
  if (frames.empty()) return Damaged(format, "it has no frames");
  for (const AnimationFrame& frame : frames) {
    if (frame.width < 1 || frame.height < 1 || frame.x + frame.width > header.width ||
        frame.y + frame.height > header.height) {
      return Damaged(format, "frame ", &frame - frames.data(), " is empty, or leaves the canvas");
    }
  }
  return std::make_unique<Animation>(header, std::move(frames));
}

}  // namespace ocula::codecs
