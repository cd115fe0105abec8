#include "engine/ops/morphology/pass.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "engine/core/arithmetic.h"

namespace ocula::engine::morphology {
namespace {

static_assert(kBorderIgnore == static_cast<int>(Border::kIgnore) &&
              kBorderReflect101 == static_cast<int>(Border::kReflect101));

std::string VectorOf(const std::string& scalar, int count) {
  return count > 1 ? absl::StrCat(scalar, count) : scalar;
}

template <typename Pixel>
Address PlaceSaturated(PlanBuilder& plan, double value) {
  using Range = std::numeric_limits<Pixel>;
  if (Range::is_integer) value = std::nearbyint(value);
  if (Range::is_integer || std::isfinite(value)) {
    value = std::clamp<double>(value, Range::lowest(), Range::max());
  }
  return plan.Constant(std::vector(4, static_cast<Pixel>(value)));
}

}  // namespace

Rect ImageView::whole() const { return {0, 0, Narrow(spec.columns()), Narrow(spec.rows())}; }

ImageView ImageView::Crop(const Rect& rect) const {
  ImageView crop = *this;
  crop.spec = Resized(spec, rect.width, rect.height);
  crop.address = address + (int64_t{rect.y} * pitch + rect.x * spec.channels()) * SizeOf(spec.type);
  return crop;
}

std::string UnsignedTypeName(int bytes, int count) {
  static constexpr std::array kNames = {"uchar", "ushort", "uint", "ulong"};
  return VectorOf(kNames.at(std::countr_zero(static_cast<unsigned>(bytes))), count);
}

ProgramSpec MorphologyProgram(ElementType type, int per_word, int group_size) {
  const int bytes = SizeOf(type);
  uint64_t sign_bits = 0;
  if (type == ElementType::kInt16 || IsFloat(type)) {
    for (int pixel = 1; pixel <= per_word; ++pixel) sign_bits |= 1ULL << (8 * bytes * pixel - 1);
  }
  const auto literal = [bytes](uint64_t bits) {
    return absl::StrCat(bits, bytes == 8 ? "ul" : "u");
  };
  ProgramSpec program{{"common/border.cl", "morphology/tasks.inc",
                       IsFloat(type) ? "morphology/keys_float.cl" : "morphology/keys_integer.cl",
                       "morphology/pass.cl"},
                      group_size,
                      {Define("WORD", UnsignedTypeName(bytes * per_word)),
                       Define("PIXELS", VectorOf(KernelTypeName(type), per_word)),
                       Define("SIGN_BITS", literal(sign_bits))}};
  if (IsFloat(type)) {
    const int digits =
        bytes == 8 ? std::numeric_limits<double>::digits : std::numeric_limits<float>::digits;
    program.defines.push_back(Define("FRACTION_BITS", literal((1ULL << (digits - 1)) - 1)));
  }
  return program;
}

Address PlaceBorderValue(PlanBuilder& plan, ElementType type, double value) {
  if (type == ElementType::kUint8) return PlaceSaturated<uint8_t>(plan, value);
  if (type == ElementType::kUint16) return PlaceSaturated<uint16_t>(plan, value);
  if (type == ElementType::kInt16) return PlaceSaturated<int16_t>(plan, value);
  if (type == ElementType::kFloat32) return PlaceSaturated<float>(plan, value);
  return PlaceSaturated<double>(plan, value);
}

TensorSpec Resized(TensorSpec image, int width, int height) {
  image.shape[0] = height;
  image.shape[1] = width;
  return image;
}

MorphologySource DescribeSource(const ImageView& source, const Rect& window, const Rect& bounds,
                                Border border) {
  const int channels = Narrow(source.spec.channels());
  return {.width = Narrow(source.spec.row_elements()),
          .height = Narrow(source.spec.rows()),
          .channels = channels,
          .pitch = source.pitch,
          .left = (window.x + bounds.x) * channels,
          .top = window.y + bounds.y,
          .border = static_cast<int>(border)};
}

MorphologyTarget DescribeTarget(const DeviceTensor& target, const PassOutput& output) {
  return {.width = Narrow(target.spec.row_elements()),
          .height = target.height(),
          .pitch = target.pitch(),
          .other_pitch = output.other.pitch,
          .dilate = output.extreme == Extreme::kMaximum ? 1 : 0,
          .store = output.store};
}

}  // namespace ocula::engine::morphology
