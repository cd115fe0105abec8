#include <algorithm>
#include <cmath>
#include <limits>

#include "tests/reference/reference.h"

namespace ocula::reference {
namespace {

using Pixels = std::vector<double>;

template <typename T>
std::pair<double, double> Extremes() {
  return {std::numeric_limits<T>::lowest(), std::numeric_limits<T>::max()};
}

std::pair<double, double> FiniteRange(ElementType type) {
  if (type == ElementType::kUint8) return Extremes<uint8_t>();
  if (type == ElementType::kUint16) return Extremes<uint16_t>();
  if (type == ElementType::kInt16) return Extremes<int16_t>();
  return type == ElementType::kFloat32 ? Extremes<float>() : Extremes<double>();
}

class Filter {
 public:
  // The element is the mask's cells of `value`, or without one all that are not zero.
  Filter(const TensorSpec& spec, const MorphologyOptions& options, std::optional<int> value = {})
      : spec_(spec), options_(options) {
    const auto& mask = std::get<Tensor>(options.element.cells);
    std::vector<int> cells = mask.ToVector<int>();
    if (value) std::ranges::replace_if(cells, [&](int cell) { return cell != *value; }, 0);
    const Point anchor = options.element.anchor.value_or(Point{});
    const bool full = std::ranges::count(cells, 0) == 0;
    // A full rectangle's iterations fold into one larger rectangle.
    const int folds = full ? options.iterations : 1;
    passes_ = full ? 1 : options.iterations;
    const auto width = static_cast<int>(mask.spec().columns());
    for (int y = 0; y <= folds * (mask.spec().rows() - 1); ++y) {
      for (int x = 0; x <= folds * (width - 1); ++x) {
        if (full || cells[y * width + x] != 0)
          offsets_.push_back({x - folds * anchor.x, y - folds * anchor.y});
      }
    }
  }

  bool empty() const { return offsets_.empty(); }

  Pixels Erode(Pixels pixels) const { return Repeat(std::move(pixels), false); }
  Pixels Dilate(Pixels pixels) const { return Repeat(std::move(pixels), true); }

  Pixels Subtract(Pixels a, const Pixels& b) const {
    const auto [lowest, highest] = FiniteRange(spec_.type);
    for (size_t i = 0; i < a.size(); ++i) {
      a[i] = IsFloat(spec_.type) ? a[i] - b[i] : std::clamp(a[i] - b[i], lowest, highest);
    }
    return a;
  }

 private:
  std::optional<double> PixelAt(const Pixels& pixels, int x, int y, int64_t channel) const {
    const auto width = static_cast<int>(spec_.columns());
    const auto height = static_cast<int>(spec_.rows());
    if (x < 0 || x >= width || y < 0 || y >= height) {
      if (options_.border == Border::kIgnore) return std::nullopt;
      if (options_.border == Border::kConstant) return options_.border_value;
      const bool replicate = options_.border == Border::kReplicate;
      const bool repeat_edge = options_.border == Border::kReflect;
      x = replicate ? std::clamp(x, 0, width - 1) : Mirror(x, width, repeat_edge);
      y = replicate ? std::clamp(y, 0, height - 1) : Mirror(y, height, repeat_edge);
    }
    return pixels[(y * width + x) * spec_.channels() + channel];
  }

  double ExtremeAt(const Pixels& pixels, int64_t index, bool greatest) const {
    const int64_t pixel = index / spec_.channels();
    const auto x = static_cast<int>(pixel % spec_.columns());
    const auto y = static_cast<int>(pixel / spec_.columns());
    std::optional<double> best;
    for (const Point offset : offsets_) {
      const auto value = PixelAt(pixels, x + offset.x, y + offset.y, index % spec_.channels());
      if (!value) continue;
      best =
          greatest ? std::fmax(best.value_or(NAN), *value) : std::fmin(best.value_or(NAN), *value);
    }
    const auto [lowest, highest] = FiniteRange(spec_.type);
    return best.value_or(greatest ? lowest : highest);
  }

  Pixels Repeat(Pixels pixels, bool greatest) const {
    for (int pass = 0; pass < passes_; ++pass) {
      const Pixels source = pixels;
      for (int64_t i = 0; i < std::ssize(pixels); ++i) pixels[i] = ExtremeAt(source, i, greatest);
    }
    return pixels;
  }

  const TensorSpec& spec_;
  const MorphologyOptions& options_;
  std::vector<Point> offsets_;
  int passes_ = 0;
};

Pixels HitMiss(const TensorSpec& spec, const Pixels& pixels, const MorphologyOptions& options) {
  const auto erode = [&](int value, const Pixels& source) {
    const Filter half(spec, options, value);
    return half.empty() ? Pixels(source.size(), 255) : half.Erode(source);
  };
  Pixels complement = pixels;
  for (double& pixel : complement) pixel = 255 - pixel;
  Pixels hits = erode(1, pixels);
  const Pixels misses = erode(-1, complement);
  for (size_t i = 0; i < hits.size(); ++i)
    hits[i] = static_cast<int>(hits[i]) & static_cast<int>(misses[i]);
  return hits;
}

Pixels WholeImage(const TensorSpec& spec, const Pixels& pixels, const MorphologyOptions& options) {
  const Filter filter(spec, options);
  switch (options.operation) {
    case MorphologyOperation::kErode:
      return filter.Erode(pixels);
    case MorphologyOperation::kDilate:
      return filter.Dilate(pixels);
    case MorphologyOperation::kOpen:
      return filter.Dilate(filter.Erode(pixels));
    case MorphologyOperation::kClose:
      return filter.Erode(filter.Dilate(pixels));
    case MorphologyOperation::kGradient:
      return filter.Subtract(filter.Dilate(pixels), filter.Erode(pixels));
    case MorphologyOperation::kTopHat:
      return filter.Subtract(pixels, filter.Dilate(filter.Erode(pixels)));
    case MorphologyOperation::kBlackHat:
      return filter.Subtract(filter.Erode(filter.Dilate(pixels)), pixels);
    case MorphologyOperation::kHitMiss:
      return HitMiss(spec, pixels, options);
  }
  return {};
}

Pixels Crop(const TensorSpec& spec, const Pixels& pixels, const Rect& region) {
  Pixels crop;
  for (int y = region.y; y < region.y + region.height; ++y) {
    const auto first = pixels.begin() + (y * spec.columns() + region.x) * spec.channels();
    crop.insert(crop.end(), first, first + region.width * spec.channels());
  }
  return crop;
}

}  // namespace

std::vector<double> Morphology(const Tensor& image, const MorphologyOptions& options) {
  const TensorSpec& spec = image.spec();
  const Pixels pixels = image.ToVector<double>();
  if (!options.region) return WholeImage(spec, pixels, options);
  const Rect region = *options.region;
  if (!options.isolated) return Crop(spec, WholeImage(spec, pixels, options), region);
  return WholeImage({spec.type, {region.height, region.width, spec.channels()}},
                    Crop(spec, pixels, region), options);
}

}  // namespace ocula::reference
