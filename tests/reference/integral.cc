#include "tests/reference/reference.h"

namespace ocula::reference {

std::vector<double> Integral(const Tensor& image, bool squared) {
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

}  // namespace ocula::reference
