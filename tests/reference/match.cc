#include <algorithm>
#include <bit>
#include <cmath>

#include "tests/reference/reference.h"

namespace ocula::reference {

std::vector<std::vector<Neighbour>> RankRows(const Tensor& query, const std::vector<Tensor>& train,
                                             Norm norm) {
  const std::vector<double> queries = query.ToVector<double>();
  const int64_t length = query.spec().columns();
  std::vector<std::vector<Neighbour>> ranked(query.spec().rows());
  for (int image = 0; image < std::ssize(train); ++image) {
    const std::vector<double> rows = train[image].ToVector<double>();
    for (int64_t index = 0; index < std::ssize(ranked); ++index) {
      for (int row = 0; row < train[image].spec().rows(); ++row) {
        double sum = 0;
        for (int64_t i = 0; i < length; ++i) {
          const double a = queries[index * length + i];
          const double b = rows[row * length + i];
          sum += norm == Norm::kHamming
                     ? std::popcount(static_cast<unsigned>(a) ^ static_cast<unsigned>(b))
                     : (a - b) * (a - b);
        }
        if (std::isfinite(sum)) ranked[index].push_back({sum, image, row});
      }
    }
  }
  for (std::vector<Neighbour>& neighbours : ranked) std::sort(neighbours.begin(), neighbours.end());
  return ranked;
}

}  // namespace ocula::reference
