#include "common/byte_rows.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>

#include "common/parallel_for.h"

namespace ocula {
namespace {

constexpr int64_t kBytesInPiece = 128 << 10;

// It has no branch, so that it is vectorised.
bool NarrowRow(const std::byte* source, int64_t length, std::byte* __restrict target) {
  int differing = 0;
  for (int64_t i = 0; i < length; ++i) {
    float value = 0;
    std::memcpy(&value, source + i * sizeof value, sizeof value);
    // Adding 2^23 leaves a whole number in the low bits, and is defined for any float.
    const int32_t byte = std::bit_cast<int32_t>(value + 0x1p23F) & 0xFF;
    target[i] = static_cast<std::byte>(byte);
    differing |= -static_cast<int>(static_cast<float>(byte) != value);
  }
  return differing == 0;
}

}  // namespace

std::optional<Tensor> AsBytes(const Tensor& descriptors) {
  const TensorSpec& wide = descriptors.spec();
  if (wide.type != ElementType::kFloat32 || wide.shape.size() != 2) return std::nullopt;
  const TensorSpec spec{ElementType::kUint8, wide.shape};
  const WritableBytes narrow = AllocateBytes(spec.bytes());
  const int64_t length = spec.columns();
  const int64_t rows_in_piece = kBytesInPiece / std::max<int64_t>(wide.row_bytes(), 1) + 1;
  std::atomic<bool> are_bytes = true;
  const auto narrow_piece = [&](size_t piece) {
    const int64_t first = static_cast<int64_t>(piece) * rows_in_piece;
    const int64_t end = std::min(first + rows_in_piece, spec.rows());
    for (int64_t row = first; row < end && are_bytes; ++row) {
      if (!NarrowRow(descriptors.row(row), length, narrow.bytes.data() + row * length))
        are_bytes = false;
    }
  };
  ParallelFor((spec.rows() + rows_in_piece - 1) / rows_in_piece, WorkersFor(wide.bytes()),
              narrow_piece);
  if (!are_bytes) return std::nullopt;
  return *Tensor::View(spec, narrow.bytes, 0, narrow.owner);
}

}  // namespace ocula
