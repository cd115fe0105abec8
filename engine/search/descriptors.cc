#include "engine/search/descriptors.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>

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

// It has no branch, so that it is vectorised.
bool NarrowRow(const std::byte* source, int64_t length, uint8_t* __restrict target) {
  int differing = 0;
  for (int64_t i = 0; i < length; ++i) {
    float value = 0;
    std::memcpy(&value, source + i * sizeof value, sizeof value);
    // Adding 2^23 leaves a whole number in the low bits, and is defined for any float.
    const int32_t byte = std::bit_cast<int32_t>(value + 0x1p23F) & 0xFF;
    target[i] = static_cast<uint8_t>(byte);
    differing |= static_cast<int>(static_cast<float>(byte) != value);
  }
  return differing == 0;
}

}  // namespace

std::optional<Tensor> AsBytes(const Tensor& descriptors) {
  if (descriptors.type() != ElementType::kFloat32) return std::nullopt;
  const int64_t length = descriptors.spec().columns();
  const NewRows narrow(ElementType::kUint8, descriptors.spec().rows(), length);
  auto* target = reinterpret_cast<uint8_t*>(narrow.bytes.get());
  for (int64_t row = 0; row < narrow.spec.rows(); ++row, target += length) {
    if (!NarrowRow(descriptors.row(row), length, target)) return std::nullopt;
  }
  return narrow.Finish();
}

Tensor JoinRows(const std::vector<Tensor>& parts, ElementType type) {
  if (parts.size() == 1 && parts[0].type() == type) return parts[0];
  int64_t rows = 0;
  for (const Tensor& part : parts) rows += part.spec().rows();
  const NewRows joined(type, rows, parts[0].spec().columns());
  const int64_t row_bytes = joined.spec.row_bytes();
  std::byte* target = joined.bytes.get();
  for (const Tensor& part : parts) {
    if (part.type() == type) part.CopyTo(target, row_bytes);
    for (int64_t row = 0; part.type() != type && row < part.spec().rows(); ++row) {
      std::copy_n(reinterpret_cast<const uint8_t*>(part.row(row)), joined.spec.columns(),
                  reinterpret_cast<float*>(target + row * row_bytes));
    }
    target += part.spec().rows() * row_bytes;
  }
  return joined.Finish();
}

}  // namespace ocula::engine
