// Sums of float pixels, or exact ones of integers that stay below 2^53.

typedef double Sum;
typedef double8 Sum8;

#define FIRST_STORE kStoreFloat32
#define LAST_STORE kStoreFloat64

Sum8 to_terms(Pixel8 pixels, bool squared) {
  const Sum8 values = convert_double8(pixels);
  return squared ? values * values : values;
}

void store_sum(global void* table, int store, long index, Sum sum) {
  if (store == kStoreFloat32) ((global float*)table)[index] = sum;
  if (store == kStoreFloat64) ((global double*)table)[index] = sum;
}

void store_sums(global void* table, int store, long index, Sum8 sums) {
  if (store == kStoreFloat32) vstore8(convert_float8(sums), 0, (global float*)table + index);
  if (store == kStoreFloat64) vstore8(sums, 0, (global double*)table + index);
}
