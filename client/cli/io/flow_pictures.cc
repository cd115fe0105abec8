#include "client/cli/io/flow_pictures.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <numbers>

namespace ocula::cli {
namespace {

// A few wild vectors must not wash the picture out, nor must noise in a still scene look fast.
float FullSpeed(const std::vector<float>& vectors) {
  std::vector<float> speeds;
  for (size_t i = 0; i < vectors.size(); i += 2) {
    const float speed = std::hypot(vectors[i], vectors[i + 1]);
    if (std::isfinite(speed)) speeds.push_back(speed);
  }
  if (speeds.empty()) return 1;
  const auto percentile = speeds.begin() + std::ssize(speeds) * 99 / 100;
  std::ranges::nth_element(speeds, percentile);
  return std::max(*percentile, 1.0F);
}

using Position = std::complex<float>;

class Canvas {
 public:
  // The frame in grey, at up to 60% brightness whatever its type and range.
  explicit Canvas(const Tensor& frame)
      : width_(frame.spec().columns()), height_(frame.spec().rows()) {
    const std::vector<float> values = frame.ToVector<float>();
    const int64_t channels = frame.spec().channels();
    float brightest = 0;
    for (const float value : values)
      brightest = std::isfinite(value) ? std::max(brightest, value) : brightest;
    for (int64_t i = channels > 1 ? 1 : 0; i < std::ssize(values); i += channels) {
      const float share = values[i] > 0 && values[i] <= brightest ? values[i] / brightest : 0;
      pixels_.insert(pixels_.end(), 3, static_cast<uint8_t>(153 * share));
    }
  }

  void DrawArrow(Position tail, Position vector) {
    const float length = std::abs(vector);
    if (const bool drawable = length < static_cast<float>(width_ + height_); !drawable) return;
    DrawLine(tail, vector);
    if (length < 1) return;
    const Position barb = -vector / length * std::min(0.5F * length, 5.0F);
    for (const float turn : {-0.5F, 0.5F}) DrawLine(tail + vector, barb * std::polar(1.0F, turn));
  }

  Tensor Finish() && { return *Tensor::FromVector({height_, width_, 3}, std::move(pixels_)); }

 private:
  void DrawLine(Position start, Position vector) {
    constexpr std::array<uint8_t, 3> kGreen = {60, 255, 60};
    const float steps = std::max(std::ceil(std::abs(vector)), 1.0F);
    for (int step = 0; step <= static_cast<int>(steps); ++step) {
      const Position at = start + vector * (static_cast<float>(step) / steps);
      const int64_t x = std::lround(at.real());
      const int64_t y = std::lround(at.imag());
      if (x >= 0 && x < width_ && y >= 0 && y < height_)
        std::ranges::copy(kGreen, &pixels_[3 * (y * width_ + x)]);
    }
  }

  const int64_t width_;
  const int64_t height_;
  std::vector<uint8_t> pixels_;
};

}  // namespace

Tensor Arrows(const Tensor& frame, const Tensor& flow, Point origin, Size step) {
  const std::vector<float> vectors = flow.ToVector<float>();
  const int64_t columns = flow.spec().columns();
  const int64_t spacing =
      std::max<int64_t>(16, std::max(frame.spec().rows(), frame.spec().columns()) / 40);
  const int64_t across = (spacing + step.width - 1) / step.width;
  const int64_t down = (spacing + step.height - 1) / step.height;
  Canvas canvas(frame);
  for (int64_t row = down / 2; row < flow.spec().rows(); row += down) {
    for (int64_t column = across / 2; column < columns; column += across) {
      const float* vector = &vectors[2 * (row * columns + column)];
      canvas.DrawArrow({static_cast<float>(origin.x + column * step.width),
                        static_cast<float>(origin.y + row * step.height)},
                       {vector[0], vector[1]});
    }
  }
  return std::move(canvas).Finish();
}

Tensor ColourWheel(const Tensor& flow) {
  const std::vector<float> vectors = flow.ToVector<float>();
  const float full_speed = FullSpeed(vectors);
  std::vector<uint8_t> picture;
  for (size_t i = 0; i < vectors.size(); i += 2) {
    const float speed = std::hypot(vectors[i], vectors[i + 1]);
    const float saturation = std::min(speed / full_speed, 1.0F);
    const float sixths = std::atan2(vectors[i + 1], vectors[i]) * 3 / std::numbers::pi_v<float>;
    // Where blue, green and red stand on the wheel.
    for (const float place : {4.0F, 2.0F, 0.0F}) {
      const float fade = std::clamp(std::abs(std::remainder(sixths - place, 6.0F)) - 1, 0.0F, 1.0F);
      picture.push_back(std::isfinite(speed) ? std::lround(255 * (1 - saturation * fade)) : 0);
    }
  }
  return *Tensor::FromVector({flow.spec().rows(), flow.spec().columns(), 3}, std::move(picture));
}

}  // namespace ocula::cli
