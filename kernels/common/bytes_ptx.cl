// Arithmetic on the four bytes of a word, in NVIDIA's own instructions. bytes_portable.cl is its
// twin.

// `sum` plus the absolute differences of the bytes of `a` and `b`.
uint add_byte_distances(uint sum, uint a, uint b) {
  uint result;
  asm("vabsdiff4.u32.u32.u32.add %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(b), "r"(sum));
  return result;
}
