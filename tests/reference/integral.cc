#include "tests/reference/integral.h"

#include <algorithm>
#include <numeric>

namespace ocula::reference {

std::vector<double> UprightIntegral(const Tensor& image, bool squared) {
  const std::vector<double> pixels = image.ToVector<double>();
  const int64_t channels = image.spec().channels();
  const int64_t row = image.spec().row_elements();
  const int64_t pitch = row + channels;
  std::vector<double> table((image.spec().rows() + 1) * pitch);
  for (int64_t y = 0; y < image.spec().rows(); ++y) {
    std::vector<double> across(channels);
    for (int64_t i = 0; i < row; ++i) {
      const double pixel = pixels[y * row + i];
      across[i % channels] += squared ? pixel * pixel : pixel;
      table[(y + 1) * pitch + channels + i] =
          table[y * pitch + channels + i] + across[i % channels];
    }
  }
  return table;
}

// Each row of the image adds a run of its pixels, which widens by two, to every later row's
// entries.
std::vector<double> TiltedIntegral(const Tensor& image) {
  const std::vector<double> pixels = image.ToVector<double>();
  const int64_t width = image.spec().columns();
  const int64_t height = image.spec().rows();
  const int64_t channels = image.spec().channels();
  const int64_t pitch = (width + 1) * channels;
  std::vector<double> table((height + 1) * pitch);
  for (int64_t y = 0; y < height; ++y) {
    for (int64_t element = 0; element < pitch; ++element) {
      const auto pixel = [&](int64_t x) {
        return x < 0 || x >= width ? 0 : pixels[(y * width + x) * channels + element % channels];
      };
      const int64_t apex = element / channels - 1;
      double run = pixel(apex);
      for (int64_t depth = 1; y + depth <= height; ++depth) {
        table[(y + depth) * pitch + element] += run;
        run += pixel(apex - depth) + pixel(apex + depth);
      }
    }
  }
  return table;
}

std::vector<Statistics> RectangleStatistics(const Tensor& image, const std::vector<Rect>& rects) {
  const std::vector<double> pixels = image.ToVector<double>();
  const TensorSpec& spec = image.spec();
  std::vector<Statistics> all;
  for (const Rect& rect : rects) {
    const int64_t right = std::min(int64_t{rect.x} + rect.width, spec.columns());
    const int64_t bottom = std::min(int64_t{rect.y} + rect.height, spec.rows());
    for (int64_t channel = 0; channel < spec.channels(); ++channel) {
      std::vector<long double> values;
      for (int64_t y = std::max(rect.y, 0); y < bottom; ++y) {
        for (int64_t x = std::max(rect.x, 0); x < right; ++x)
          values.push_back(pixels[(y * spec.columns() + x) * spec.channels() + channel]);
      }
      const auto count = static_cast<long double>(values.size());
      const long double sum = std::accumulate(values.begin(), values.end(), 0.0L);
      long double squares = 0;
      for (const long double value : values)
        squares += (value - sum / count) * (value - sum / count);
      all.push_back({static_cast<double>(sum), static_cast<double>(sum / count),
                     static_cast<double>(squares / count)});
    }
  }
  return all;
}

}  // namespace ocula::reference
