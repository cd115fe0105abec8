// Exact sums of integer pixels, which are rounded once if the table is float. Within the pixel
// limit none reaches 2^60.

typedef long Sum;
typedef long8 Sum8;

#define FIRST_STORE kStoreFloat32
#define LAST_STORE kStoreInt64

Sum8 to_terms(int8 pixels, bool squared) {
  return squared ? convert_long8(squares(pixels)) : convert_long8(pixels);
}

void store_sum(global void* table, int store, long index, Sum sum) {
  if (store == kStoreInt64) ((global long*)table)[index] = sum;
  if (store == kStoreFloat32) ((global float*)table)[index] = sum;
  if (store == kStoreFloat64) ((global WidestFloat*)table)[index] = sum;
}

void store_sums(global void* table, int store, long index, Sum8 sums) {
  if (store == kStoreInt64) vstore8(sums, 0, (global long*)table + index);
  if (store == kStoreFloat32) vstore8(convert_float8(sums), 0, (global float*)table + index);
  if (store == kStoreFloat64) {
    vstore8(to_widest_floats(sums), 0, (global WidestFloat*)table + index);
  }
}
