#include "tests/reference/inspection.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "tests/reference/reference.h"

namespace ocula::reference {

Bordered::Bordered(const Tensor& image, Border border, double constant)
    : spec_(image.spec()),
      values_(image.ToVector<double>()),
      border_(border),
      constant_(constant) {}

double Bordered::at(int x, int y, int channel) const {
  const auto inside = [this](int index, int length) {
    if (border_ == Border::kReplicate) return std::clamp(index, 0, length - 1);
    if (border_ == Border::kConstant) return index < length ? index : -1;
    return Mirror(index, length, border_ == Border::kReflect);
  };
  x = inside(x, static_cast<int>(spec_.columns()));
  y = inside(y, static_cast<int>(spec_.rows()));
  return x < 0 || y < 0 ? constant_
                        : values_[(y * spec_.columns() + x) * spec_.channels() + channel];
}

double Bordered::Bilinear(double x, double y, int channel) const {
  const int left = static_cast<int>(std::floor(x)), top = static_cast<int>(std::floor(y));
  const auto across = [&](int row) {
    return std::lerp(at(left, row, channel), at(left + 1, row, channel), x - left);
  };
  return std::lerp(across(top), across(top + 1), y - top);
}

std::vector<double> OverWindows(const Tensor& image, Size window, Border border,
                                const std::function<double(std::vector<double>&)>& reduce) {
  const Bordered source(image, border);
  std::vector<double> result, values;
  for (int y = 0; y < image.spec().rows(); ++y) {
    for (int x = 0; x < image.spec().columns(); ++x) {
      for (int channel = 0; channel < image.spec().channels(); ++channel) {
        values.clear();
        for (int i = 0; i < window.width * window.height; ++i)
          values.push_back(source.at(x + i % window.width - window.width / 2,
                                     y + i / window.width - window.height / 2, channel));
        result.push_back(reduce(values));
      }
    }
  }
  return result;
}

std::vector<int> Labels(const Tensor& mask, int connectivity) {
  const int width = static_cast<int>(mask.spec().columns());
  const Bordered pixels(mask, Border::kConstant);
  std::vector<int> labels(mask.spec().rows() * width), order(labels.size());
  std::iota(order.begin(), order.end(), 0);
  if (connectivity == 8)
    std::ranges::sort(order, {},
                      [width](int i) { return std::pair(i / width / 2, i % width / 2); });
  int count = 0;
  for (const int first : order) {
    if (labels[first] != 0 || pixels.at(first % width, first / width, 0) == 0) continue;
    labels[first] = ++count;
    for (std::vector open = {first}; !open.empty();) {
      const int from = open.back();
      open.pop_back();
      for (int i = 0; i < 9; ++i) {
        const int x = from % width + i % 3 - 1, y = from / width + i / 3 - 1;
        if ((connectivity == 8 || i % 2 == 1) && pixels.at(x, y, 0) != 0 &&
            std::exchange(labels[y * width + x], count) == 0)
          open.push_back(y * width + x);
      }
    }
  }
  return labels;
}

std::vector<std::vector<double>> ComponentRows(const std::vector<int>& labels,
                                               const Tensor& image) {
  struct Pixels {
    std::vector<double> x, y, value;
  };
  const std::vector<double> values = image.ToVector<double>();
  std::vector<Pixels> components(std::ranges::max(labels) + 1);
  for (int i = 0, width = static_cast<int>(image.spec().columns()); i < std::ssize(labels); ++i) {
    const auto [y, x] = std::div(i, width);
    components[labels[i]].x.push_back(x);
    components[labels[i]].y.push_back(y);
    components[labels[i]].value.push_back(values[i]);
  }
  std::vector<std::vector<double>> rows;
  for (const auto& [x, y, value] : components) {
    if (x.empty()) {
      rows.emplace_back();
      continue;
    }
    const auto area = static_cast<double>(x.size());
    const auto mean = [area](const std::vector<double>& of) {
      return std::reduce(of.begin(), of.end()) / area;
    };
    const auto covariance = [&](const std::vector<double>& a, const std::vector<double>& b) {
      return std::inner_product(a.begin(), a.end(), b.begin(), 0.0) / area - mean(a) * mean(b);
    };
    const auto [left, right] = std::ranges::minmax(x);
    const auto [top, bottom] = std::ranges::minmax(y);
    const double xx = covariance(x, x), yy = covariance(y, y), xy = covariance(x, y);
    const double spread = std::hypot(xx - yy, 2 * xy);
    rows.push_back({static_cast<double>(rows.size()), left, top, right - left + 1, bottom - top + 1,
                    area, mean(x), mean(y), std::atan2(2 * xy, xx - yy) * 90 / std::numbers::pi,
                    std::sqrt(8 * (xx + yy + spread)),
                    std::sqrt(std::max(8 * (xx + yy - spread), 0.0)), mean(value),
                    std::ranges::min(value), std::ranges::max(value)});
  }
  return rows;
}

}  // namespace ocula::reference
