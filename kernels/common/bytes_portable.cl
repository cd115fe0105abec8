// Arithmetic on the four bytes of a word, in plain OpenCL C. bytes_ptx.cl is its twin.

// `sum` plus the absolute differences of the bytes of `a` and `b`.
uint add_byte_distances(uint sum, uint a, uint b) {
  const uint distances = as_uint(abs_diff(as_uchar4(a), as_uchar4(b)));
  const uint pairs = (distances & 0x00FF00FFu) + (distances >> 8 & 0x00FF00FFu);
  return sum + (pairs * 0x00010001u >> 16);
}
