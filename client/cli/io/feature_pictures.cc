#include "client/cli/io/feature_pictures.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <numbers>

#include "client/cli/io/box_pictures.h"

namespace ocula::cli {
namespace {

using Place = std::complex<double>;

class Drawing {
 public:
  using Colour = std::array<uint8_t, 3>;
  static constexpr Colour kGreen = {0, 255, 0}, kRed = {0, 0, 255};

  Drawing(int64_t width, int64_t height)
      : width_(width), height_(height), pixels_(3 * width * height) {}

  void Paste(const Tensor& image, int64_t left) {
    const std::vector<uint8_t> colours = ColourPixels(image);
    const int64_t row_bytes = 3 * image.spec().columns();
    for (int64_t y = 0; y < image.spec().rows(); ++y)
      std::copy_n(&colours[y * row_bytes], row_bytes, &pixels_[3 * (y * width_ + left)]);
  }

  void Line(Place from, Place to, Colour colour) {
    const int steps = static_cast<int>(std::abs(to - from)) + 1;
    for (int step = 0; step <= steps; ++step)
      Dot(from + (to - from) * (static_cast<double>(step) / steps), colour);
  }

  void Ring(Place centre, double radius, Colour colour) {
    const int steps = static_cast<int>(8 * radius) + 8;
    for (int step = 0; step < steps; ++step)
      Dot(centre + std::polar(radius, 2 * std::numbers::pi * step / steps), colour);
  }

  Tensor Finish() && { return *Tensor::FromVector({height_, width_, 3}, std::move(pixels_)); }

 private:
  void Dot(Place place, Colour colour) {
    const int64_t x = std::lround(place.real()), y = std::lround(place.imag());
    if (x >= 0 && x < width_ && y >= 0 && y < height_)
      std::ranges::copy(colour, &pixels_[3 * (y * width_ + x)]);
  }

  const int64_t width_;
  const int64_t height_;
  std::vector<uint8_t> pixels_;
};

}  // namespace

Tensor DrawKeypoints(const Tensor& image, const Tensor& keypoints) {
  Drawing drawing(image.spec().columns(), image.spec().rows());
  drawing.Paste(image, 0);
  const std::vector<double> values = keypoints.ToVector<double>();
  for (size_t i = 0; i < values.size(); i += kKeypointColumns) {
    const Place centre(values[i], values[i + 1]);
    // At their true sizes, they would hide the image.
    const double radius = std::clamp(values[i + 2] / 2, 2.0, 5.0);
    drawing.Ring(centre, radius, Drawing::kGreen);
    drawing.Line(centre, centre + std::polar(radius, values[i + 3] * std::numbers::pi / 180),
                 Drawing::kGreen);
  }
  return std::move(drawing).Finish();
}

Tensor DrawMatches(const Tensor& image, const Tensor& other_image, const VerifyResult& matches) {
  // More would hide the images.
  constexpr int kMostLines = 150;
  const int64_t shift = image.spec().columns();
  Drawing drawing(shift + other_image.spec().columns(),
                  std::max(image.spec().rows(), other_image.spec().rows()));
  drawing.Paste(image, 0);
  drawing.Paste(other_image, shift);
  const std::vector<double> points = matches.points.ToVector<double>(),
                            others = matches.other_points.ToVector<double>();
  const std::vector<uint8_t> inliers = matches.inliers.ToVector<uint8_t>();
  const int every = matches.geometry.inlier_count / kMostLines + 1;
  for (size_t i = 0, seen = 0; i < inliers.size(); ++i) {
    const Place from(points[2 * i], points[2 * i + 1]),
        to(others[2 * i] + static_cast<double>(shift), others[2 * i + 1]);
    for (const Place end : {from, to})
      drawing.Ring(end, 3, inliers[i] != 0 ? Drawing::kGreen : Drawing::kRed);
    if (inliers[i] != 0 && seen++ % every == 0) drawing.Line(from, to, Drawing::kGreen);
  }
  return std::move(drawing).Finish();
}

}  // namespace ocula::cli
