// image_convert in float64, for the types whose values a float does not hold.

ALWAYS_INLINE double8 load_wide_run(Row row, int run) {
  if (row.type == kFloat64) return vload8(run, (global const double*)row.bytes);
  if (row.type == kInt32) return convert_double8(vload8(run, (global const int*)row.bytes));
  return convert_double8(load_run(row, run));
}

// Rounds and saturates as to_integers() does.
ALWAYS_INLINE int8 to_int32(double8 values) {
  const double8 least = INT_MIN, greatest = INT_MAX;
  values = values == values ? values : (double8)(0);
  values = values > least ? values : least;
  values = values < greatest ? values : greatest;
  return as_int16(values + 0x1.8p52).even;
}

ALWAYS_INLINE void store_wide_run(Row row, int run, double8 values) {
  if (row.type == kFloat64) {
    global double2* pairs = (global double2*)row.bytes + 4 * run;
    const int count = row.length - run * kRunLength;
    pairs[0] = values.s01;
    if (count > 2) pairs[1] = values.s23;
    if (count > 4) pairs[2] = values.s45;
    if (count > 6) pairs[3] = values.s67;
  } else if (row.type == kInt32) {
    store_words(row, run, as_uint8(to_int32(values)));
  } else {
    const bool is_float = row.type == kFloat16 || row.type == kFloat32;
    store_run(row, run, is_float ? convert_float8(values) : convert_float8(to_int32(values)));
  }
}

KERNEL image_convert_wide(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct ConvertTask));
  const struct ConvertTask task = *(global const struct ConvertTask*)work.task;
  const double8 scale = as_double(task.scale), offset = as_double(task.offset);
  const Share share = own_share(work, task.runs);
  for (int y = share.top; y < share.bottom; ++y) {
    const Row image = row_of(work, task.at.image, task.image, y);
    const Row result = row_of(work, task.at.result, task.result, y);
    for (int run = share.left; run < share.right; ++run)
      store_wide_run(result, run, fma(load_wide_run(image, run), scale, offset));
  }
}
