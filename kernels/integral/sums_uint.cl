// Sums of integer pixels modulo 2^32, for int32 tables, and for float32 ones that never wrap.

typedef uint Sum;
typedef uint8 Sum8;

#define FIRST_STORE kStoreInt32
#define LAST_STORE kStoreFloat32

Sum8 to_terms(int8 pixels, bool squared) { return squared ? squares(pixels) : as_uint8(pixels); }

void store_sum(global void* table, int store, long index, Sum sum) {
  ((global uint*)table)[index] = store == kStoreInt32 ? sum : as_uint((float)as_int(sum));
}

void store_sums(global void* table, int store, long index, Sum8 sums) {
  if (store == kStoreFloat32) sums = as_uint8(convert_float8(as_int8(sums)));
  vstore8(sums, 0, (global uint*)table + index);
}
