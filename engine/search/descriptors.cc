#include "engine/search/descriptors.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>

namespace ocula::engine {
namespace {

// Its elements are left unset, since every one is about to be written.
struct NewRows {
  NewRows(ElementType type, int64_t rows, int64_t length)
      : spec{type, {rows, length}}, bytes(new std::byte[spec.bytes()]) {}

  Tensor Finish() const {
    return *Tensor::View(spec, {bytes.get(), static_cast<size_t>(spec.bytes())}, 0, bytes);
  }

  TensorSpec spec;
  std::shared_ptr<std::byte[]> bytes;
};

template <typename T>
void CopyAs(const Tensor& part, std::byte* target) {
  const int64_t length = part.spec().columns();
  auto* const elements = reinterpret_cast<T*>(target);
  if (part.type() != ElementType::kUint8) {
    std::ranges::copy(part.ToVector<T>(), elements);
    return;
  }
  for (int64_t row = 0; row < part.spec().rows(); ++row)
    std::copy_n(reinterpret_cast<const uint8_t*>(part.row(row)), length, elements + row * length);
}

void CopyAs(ElementType type, const Tensor& part, std::byte* target) {
  if (type == part.type()) return part.CopyTo(target, part.spec().row_bytes());
  if (type == ElementType::kUint16) return CopyAs<uint16_t>(part, target);
  if (type == ElementType::kInt16) return CopyAs<int16_t>(part, target);
  return type == ElementType::kInt32 ? CopyAs<int32_t>(part, target) : CopyAs<float>(part, target);
}

}  // namespace

Tensor JoinRows(const std::vector<Tensor>& parts, ElementType type) {
  if (parts.size() == 1 && parts[0].type() == type) return parts[0];
  int64_t rows = 0;
  for (const Tensor& part : parts) rows += part.spec().rows();
  const NewRows joined(type, rows, parts[0].spec().columns());
  const int64_t row_bytes = joined.spec.row_bytes();
  std::byte* target = joined.bytes.get();
  for (const Tensor& part : parts) {
    CopyAs(type, part, target);
    target += part.spec().rows() * row_bytes;
  }
  return joined.Finish();
}

Tensor Directions(const Tensor& descriptors) {
  std::vector<float> values = descriptors.ToVector<float>();
  const int64_t length = descriptors.spec().columns();
  for (auto first = values.begin(); first != values.end(); first += length) {
    const std::span row(first, length);
    const double squares = std::transform_reduce(row.begin(), row.end(), 0.0, std::plus(),
                                                 [](double value) { return value * value; });
    const double scale = squares > 0 ? std::sqrt(0.5 / squares) : NAN;
    for (float& value : row) value = static_cast<float>(value * scale);
  }
  return *Tensor::FromVector(descriptors.shape(), std::move(values));
}

}  // namespace ocula::engine
