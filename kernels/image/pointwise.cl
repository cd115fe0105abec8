// The steps in which an element of the result depends on one place in the input.
// proto/ocula/v1/image_steps.proto defines each. A work-item makes runs of elements.

KERNEL image_convert(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct ConvertTask));
  const struct ConvertTask task = *(global const struct ConvertTask*)work.task;
  const float8 scale = as_float((uint)task.scale), offset = as_float((uint)task.offset);
  const Share share = own_share(work, task.runs);
  for (int y = share.top; y < share.bottom; ++y) {
    const Row image = row_of(work, task.at.image, task.image, y);
    const Row result = row_of(work, task.at.result, task.result, y);
    for (int run = share.left; run < share.right; ++run)
      store_run(result, run, fma(load_run(image, run), scale, offset));
  }
}

KERNEL image_crop(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct CropTask));
  const struct CropTask task = *(global const struct CropTask*)work.task;
  global const uchar* corner = locate(work, task.at.corner);
  global uchar* result = locate(work, task.at.result);
  const Share share = own_share(work, task.pieces);
  for (int y = share.top; y < share.bottom; ++y) {
    global uchar16* pieces = (global uchar16*)(result + y * task.result_pitch);
    for (int piece = share.left; piece < share.right; ++piece)
      pieces[piece] = vload16(piece, corner + y * task.image_pitch);
  }
}

ALWAYS_INLINE float8 combine(float8 first, float8 second, int operation) {
  if (operation == kDifference) return first - second;
  if (operation == kAbsoluteDifference) return absolute(first - second);
  const int8 second_wins = operation == kMinimum ? second < first : second > first;
  return (second_wins | (first != first)) ? second : first;
}

KERNEL image_arithmetic(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct ArithmeticTask));
  const struct ArithmeticTask task = *(global const struct ArithmeticTask*)work.task;
  const Share share = own_share(work, task.runs);
  for (int y = share.top; y < share.bottom; ++y) {
    const Row first = row_of(work, task.at.first, task.format, y);
    const Row second = row_of(work, task.at.second, task.format, y);
    const Row result = row_of(work, task.at.result, task.format, y);
    for (int run = share.left; run < share.right; ++run)
      store_run(result, run, combine(load_run(first, run), load_run(second, run), task.operation));
  }
}

KERNEL image_bitwise(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct BitwiseTask));
  const struct BitwiseTask task = *(global const struct BitwiseTask*)work.task;
  global const uint4 *first = locate(work, task.at.first), *second = locate(work, task.at.second);
  global uint4* result = locate(work, task.at.result);
  const Share share = own_share(work, task.pieces);
  for (int y = share.top; y < share.bottom; ++y) {
    const long start = y * task.pitch / kCropBytes;
    for (long i = start + share.left; i < start + share.right; ++i) {
      const uint4 a = first[i], b = task.operation == kNot ? (uint4)(UINT_MAX) : second[i];
      result[i] = task.operation == kAnd ? a & b : task.operation == kOr ? a | b : a ^ b;
    }
  }
}

KERNEL image_add_weighted(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct AddWeightedTask));
  const struct AddWeightedTask task = *(global const struct AddWeightedTask*)work.task;
  const float8 alpha = task.alpha, beta = task.beta, gamma = task.gamma;
  const Share share = own_share(work, task.runs);
  for (int y = share.top; y < share.bottom; ++y) {
    const Row first = row_of(work, task.at.first, task.format, y);
    const Row second = row_of(work, task.at.second, task.format, y);
    const Row result = row_of(work, task.at.result, task.format, y);
    for (int run = share.left; run < share.right; ++run) {
      const float8 rest = fma(load_run(second, run), beta, gamma);
      store_run(result, run, fma(load_run(first, run), alpha, rest));
    }
  }
}

ALWAYS_INLINE float8 length_of(float8 x, float8 y) { return sqrt(fma(x, x, y * y)); }

KERNEL image_magnitude(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct MagnitudeTask));
  const struct MagnitudeTask task = *(global const struct MagnitudeTask*)work.task;
  const Share share = own_share(work, task.runs);
  for (int y = share.top; y < share.bottom; ++y) {
    const Row flow = row_of(work, task.at.flow, task.flow, y);
    const Row result = row_of(work, task.at.result, task.result, y);
    for (int run = share.left; run < share.right; ++run) {
      const float16 vectors = (float16)(load_run(flow, 2 * run), load_run(flow, 2 * run + 1));
      store_words(result, run, as_uint8(task.unit * length_of(vectors.even, vectors.odd)));
    }
  }
}

KERNEL image_threshold(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct ThresholdTask));
  const struct ThresholdTask task = *(global const struct ThresholdTask*)work.task;
  const float8 level =
      task.at.level != 0 ? *(global const float*)locate(work, task.at.level) : task.level;
  const Share share = own_share(work, task.runs);
  for (int y = share.top; y < share.bottom; ++y) {
    const Row image = row_of(work, task.at.image, task.image, y);
    const Row mask = row_of(work, task.at.mask, task.mask, y);
    for (int run = share.left; run < share.right; ++run)
      store_mask(mask, run, load_run(image, run) > level, task.invert);
  }
}

ALWAYS_INLINE uint bits_of(int8 is_set) {
  const int8 bits = is_set & (int8)(1, 2, 4, 8, 16, 32, 64, 128);
  const int4 fours = bits.lo | bits.hi;
  return fours.x | fours.y | fours.z | fours.w;
}

KERNEL image_in_range(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct InRangeTask));
  global const struct InRangeTask* task = (global const struct InRangeTask*)work.task;
  const uint channels = task->channels;
  const uint8 pixel_bits = (uint8)((1u << channels) - 1)
                           << channels * (uint8)(0, 1, 2, 3, 4, 5, 6, 7);
  const Share share = own_share(work, task->runs);
  for (int y = share.top; y < share.bottom; ++y) {
    const Row image = row_of(work, task->at.image, task->image, y);
    const Row mask = row_of(work, task->at.mask, task->mask, y);
    for (int run = share.left; run < share.right; ++run) {
      uint inside = 0;  // A bit for each element of the run's pixels.
      for (uint part = 0; part < channels; ++part) {
        const float8 values = load_run(image, run * channels + part);
        const int8 is_inside = (values >= vload8(part % kRunsOfBounds, task->lower)) &
                               (values <= vload8(part % kRunsOfBounds, task->upper));
        inside |= bits_of(is_inside) << kRunLength * part;
      }
      store_mask(mask, run, (inside & pixel_bits) == pixel_bits, false);
    }
  }
}
