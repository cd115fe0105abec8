#include <algorithm>
#include <cmath>

#include "ocula/feature_options.h"

namespace ocula {
namespace {

std::optional<Matrix> MatrixIn(const Tensor& tensor) {
  const std::vector<float> entries = tensor.ToVector<float>();
  Matrix matrix{};
  if (entries.size() != matrix.size() || std::isnan(entries[0])) return std::nullopt;
  std::ranges::copy(entries, matrix.begin());
  return matrix;
}

}  // namespace

Geometry GeometryOf(const Tensor& matrix, const Tensor& plane, const Tensor& counts) {
  std::vector<int> numbers = counts.ToVector<int>();
  numbers.resize(3);
  return {MatrixIn(matrix), numbers[1], MatrixIn(plane), numbers[2]};
}

}  // namespace ocula
