// Sums of absolute differences of four pairs of eight-byte words at once, for CPUs. A running sum
// starts at zero, and takes up to 128 words.

#ifdef __AVX2__

// The compiler finds this instruction by itself only for a single sum, which is several times
// slower.
typedef char Bytes __attribute__((vector_size(32)));

ulong4 add_distances(ulong4 sums, ulong4 a, ulong4 b) {
  return sums + as_ulong4(__builtin_ia32_psadbw256((Bytes)a, (Bytes)b));
}

int4 totals_of(ulong4 sums) { return convert_int4(sums); }

#else

ushort8 pair_distances(ulong2 a, ulong2 b) {
  const uchar16 x = as_uchar16(a), y = as_uchar16(b);
  const ushort8 distances = as_ushort8(max(x, y) - min(x, y));
  return (distances & (ushort8)(0xFF)) + (distances >> (ushort8)(8));
}

// Each sum is kept in four parts of 16 bits.
ulong4 add_distances(ulong4 sums, ulong4 a, ulong4 b) {
  return sums + as_ulong4((ushort16)(pair_distances(a.lo, b.lo), pair_distances(a.hi, b.hi)));
}

int4 totals_of(ulong4 sums) {
  const ulong4 halves = (sums & 0x0000FFFF0000FFFFUL) + (sums >> 16 & 0x0000FFFF0000FFFFUL);
  return convert_int4((halves & 0xFFFFFFFFUL) + (halves >> 32));
}

#endif
