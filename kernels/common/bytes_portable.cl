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
