// Samples, as files pack them and as tensors hold them.
#pragma once

#include <cstdint>

#include "ocula/tensor.h"

namespace ocula::codecs {

// Copies `count` grey, RGB or RGBA pixels of the type and channels of `spec`, as grey, BGR or BGRA.
void CopyAsBgr(const uint8_t* stored, int64_t count, const TensorSpec& spec, uint8_t* target);

// Sample `index`, of up to 16 bits, of a row that is packed with its most significant bits first.
inline uint32_t PackedSample(const uint8_t* row, int64_t index, int bits) {
  if (bits == 8) return row[index];
  if (bits == 1) return row[index >> 3] >> (~index & 7) & 1;
  const int64_t end = (index + 1) * bits;
  uint32_t window = 0;
  for (int64_t byte = index * bits / 8; byte * 8 < end; ++byte) window = window << 8 | row[byte];
  return window >> (-end & 7) & ((1U << bits) - 1);
}

// Element `index` of a row of uint8 or uint16, whose `size` is 1 or 2.
inline uint32_t LoadSample(const uint8_t* row, int64_t index, int size) {
  return size == 1 ? row[index] : row[2 * index] | row[2 * index + 1] << 8;
}

inline void StoreSample(uint8_t* row, int64_t index, int size, uint32_t value) {
  row[index * size] = value;
  if (size == 2) row[2 * index + 1] = value >> 8;
}

}  // namespace ocula::codecs
