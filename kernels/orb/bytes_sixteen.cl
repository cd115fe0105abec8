// Sixteen neighbouring pixels at a time, for a CPU.

typedef uchar16 Bytes;

#define BYTE_LANES 16
#define load_bytes(place) vload16(0, place)
#define store_bytes(value, place) vstore16(value, 0, place)

bool any_above(Bytes values, Bytes limits) {
  const ulong2 above = as_ulong2(values > limits);
  return (above.x | above.y) != 0;
}
