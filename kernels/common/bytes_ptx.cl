// Arithmetic on the four bytes of a word, in NVIDIA's own instructions. bytes_portable.cl is its
// twin.

// `sum` plus the absolute differences of the bytes of `a` and `b`.
uint add_byte_distances(uint sum, uint a, uint b) {
  uint result;
  asm("vabsdiff4.u32.u32.u32.add %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(b), "r"(sum));
  return result;
}

uint word_byte_distances(uint a, uint b) {
  uint result;
  asm("vabsdiff4.u32.u32.u32 %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(b), "r"(0));
  return result;
}

// The absolute difference of each pair of bytes.
uint4 byte_distances(uint4 a, uint4 b) {
  return (uint4)(word_byte_distances(a.x, b.x), word_byte_distances(a.y, b.y),
                 word_byte_distances(a.z, b.z), word_byte_distances(a.w, b.w));
}

uint add_word_products(uint sum, uint a, uint b) {
  uint result;
  asm("dp4a.u32.u32 %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(b), "r"(sum));
  return result;
}

// Each of `sums` plus the products of the bytes of that word of `a` and `b`.
uint4 add_byte_products(uint4 sums, uint4 a, uint4 b) {
  return (uint4)(add_word_products(sums.x, a.x, b.x), add_word_products(sums.y, a.y, b.y),
                 add_word_products(sums.z, a.z, b.z), add_word_products(sums.w, a.w, b.w));
}

// For loops that use each word many times: a word as this device best holds it, and a sum of terms.
typedef uint FourBytes;
typedef uint ByteSum;

FourBytes four_bytes_of(uint word) { return word; }

ByteSum add_four_distances(ByteSum sum, FourBytes a, FourBytes b) {
  return add_byte_distances(sum, a, b);
}

ByteSum add_four_products(ByteSum sum, FourBytes a, FourBytes b) {
  return add_word_products(sum, a, b);
}
