// Arithmetic on the four bytes of a word, in plain OpenCL C. bytes_ptx.cl is its twin.

// `sum` plus the absolute differences of the bytes of `a` and `b`.
uint add_byte_distances(uint sum, uint a, uint b) {
  const uint distances = as_uint(abs_diff(as_uchar4(a), as_uchar4(b)));
  const uint pairs = (distances & 0x00FF00FFu) + (distances >> 8 & 0x00FF00FFu);
  return sum + (pairs * 0x00010001u >> 16);
}

// The absolute difference of each pair of bytes.
uint4 byte_distances(uint4 a, uint4 b) {
  return as_uint4(max(as_uchar16(a), as_uchar16(b)) - min(as_uchar16(a), as_uchar16(b)));
}

// Each of `sums` plus the products of the bytes of that word of `a` and `b`.
uint4 add_byte_products(uint4 sums, uint4 a, uint4 b) {
  const uint4 even = as_uint4(as_ushort8(a & 0x00FF00FFu) * as_ushort8(b & 0x00FF00FFu));
  const uint4 odd = as_uint4((as_ushort8(a) >> 8) * (as_ushort8(b) >> 8));
  return sums + (even & 0xFFFFu) + (even >> 16) + (odd & 0xFFFFu) + (odd >> 16);
}

// For loops that use each word many times: a word as this device best holds it, and a sum of terms,
// which must stay below 2^24. GPUs take floats far more quickly than packed bytes.
typedef float4 FourBytes;
typedef float ByteSum;

FourBytes four_bytes_of(uint word) { return convert_float4(as_uchar4(word)); }

ByteSum add_four_distances(ByteSum sum, FourBytes a, FourBytes b) {
  return sum + fabs(a.x - b.x) + fabs(a.y - b.y) + fabs(a.z - b.z) + fabs(a.w - b.w);
}

ByteSum add_four_products(ByteSum sum, FourBytes a, FourBytes b) {
  return sum + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}
