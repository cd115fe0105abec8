// Rows of any type whose values a float holds, read and written as runs of floats. The type is a
// task's field, so one program serves them all. Integers are rounded to even and saturated as they
// are stored, with NaN as 0.

// Equal results need OpenCV's roundings, so only fma() fuses.
#pragma OPENCL FP_CONTRACT OFF

typedef struct {
  global uchar* bytes;
  int type;
  int length;
} Row;

ALWAYS_INLINE Row row_of(Work work, Address address, struct RowFormat format, int y) {
  const Row row = {(global uchar*)locate(work, address) + y * format.pitch, format.type,
                   format.length};
  return row;
}

ALWAYS_INLINE int8 elements_of(int run) {
  return run * kRunLength + (int8)(0, 1, 2, 3, 4, 5, 6, 7);
}

// Elements past the row's end hold anything.
ALWAYS_INLINE float8 load_run(Row row, int run) {
  if (row.type == kUint8) return convert_float8(((global const uchar8*)row.bytes)[run]);
  if (row.type == kFloat32) {
    global const float4* halves = (global const float4*)row.bytes + 2 * run;
    return (float8)(halves[0], halves[1]);
  }
  if (row.type == kUint16) return convert_float8(((global const ushort8*)row.bytes)[run]);
  if (row.type == kInt16) return convert_float8(((global const short8*)row.bytes)[run]);
  if (row.type == kInt8) return convert_float8(((global const char8*)row.bytes)[run]);
  return vload_half8(run, (global const half*)row.bytes);
}

// Of uint8, uint16, int16 or float32.
ALWAYS_INLINE float load_element(Row row, int x) {
  if (row.type == kUint8) return row.bytes[x];
  if (row.type == kFloat32) return ((global const float*)row.bytes)[x];
  if (row.type == kUint16) return ((global const ushort*)row.bytes)[x];
  return ((global const short*)row.bytes)[x];
}

ALWAYS_INLINE float least_of(int type) {
  return type == kInt16 ? SHRT_MIN : type == kInt8 ? SCHAR_MIN : 0;
}

ALWAYS_INLINE float greatest_of(int type) {
  return least_of(type) + (type == kUint8 || type == kInt8 ? UCHAR_MAX : USHRT_MAX);
}

// The low bits of each result are the integer. Adding 1.5 * 2^23 rounds away the fraction, far
// faster than a CPU's saturating conversions do.
ALWAYS_INLINE uint8 to_integers(float8 values, int type) {
  const float8 least = least_of(type), greatest = greatest_of(type);
  values = values == values ? values : (float8)(0);
  values = values > least ? values : least;
  values = values < greatest ? values : greatest;
  return as_uint8(values + 0x1.8p23f);
}

// A row's padding has room for half such a run.
ALWAYS_INLINE void store_words(Row row, int run, uint8 words) {
  global uint4* halves = (global uint4*)row.bytes + 2 * run;
  halves[0] = words.lo;
  if (run * kRunLength + 4 < row.length) halves[1] = words.hi;
}

ALWAYS_INLINE void store_run(Row row, int run, float8 values) {
  if (row.type == kUint8 || row.type == kInt8) {
    ((global uchar8*)row.bytes)[run] = convert_uchar8(to_integers(values, row.type));
  } else if (row.type == kFloat32) {
    store_words(row, run, as_uint8(values));
  } else if (row.type == kFloat16) {
    vstore_half8_rte(values, run, (global half*)row.bytes);
  } else {
    ((global ushort8*)row.bytes)[run] = convert_ushort8(to_integers(values, row.type));
  }
}

// `is_set` is the result of a comparison.
ALWAYS_INLINE void store_mask(Row row, int run, int8 is_set, bool invert) {
  ((global char8*)row.bytes)[run] = convert_char8(invert ? ~is_set : is_set);
}

ALWAYS_INLINE float8 absolute(float8 values) { return as_float8(as_int8(values) & INT_MAX); }

ALWAYS_INLINE int8 is_finite(float8 values) { return absolute(values) < INFINITY; }

// Of uint8, uint16, int16 or float32.
ALWAYS_INLINE void store_element(Row row, int x, float value) {
  if (row.type == kFloat32) {
    ((global float*)row.bytes)[x] = value;
  } else if (row.type == kUint8) {
    row.bytes[x] = to_integers((float8)(value), kUint8).s0;
  } else {
    ((global ushort*)row.bytes)[x] = to_integers((float8)(value), row.type).s0;
  }
}
