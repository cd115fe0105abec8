// Resizing on a CPU. A work-item makes a strip of the result.
//
// Taps along a row would need gathers, which are slow. So a batch of eight rows is transposed,
// which makes each tap one vector whatever the scale, the type and the channels. The sums are
// transposed back into lines, and every row of the result that needs a line shares it.

// Each of the three rounds is one kind of shuffle instruction.
ALWAYS_INLINE void transpose(float8* block) {
  float8 pairs[kRunLength], fours[kRunLength];
#pragma unroll
  for (int i = 0; i < kRunLength; i += 2) {
    const float16 both = (float16)(block[i], block[i + 1]);
    pairs[i] = both.s08194c5d;
    pairs[i + 1] = both.s2a3b6e7f;
  }
#pragma unroll
  for (int i = 0; i < kRunLength; i += 2) {
    const int first = i / 4 * 4 + i / 2 % 2;
    const float16 both = (float16)(pairs[first], pairs[first + 2]);
    fours[i] = both.s018945cd;
    fours[i + 1] = both.s23ab67ef;
  }
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    block[i] = (float8)(fours[i].lo, fours[i + 4].lo);
    block[i + 4] = (float8)(fours[i].hi, fours[i + 4].hi);
  }
}

// Gives each element of the runs from `first` to `last` a column of its values in eight `rows`.
ALWAYS_INLINE void load_columns(Work work, const struct ResizeStripsTask* task,
                                global const int* rows, int first, int last, int type,
                                global float8* columns) {
  Row batch[kRunLength];
#pragma unroll
  for (int i = 0; i < kRunLength; ++i) {
    batch[i] = row_of(work, task->at.image, task->image, rows[i]);
    batch[i].type = type;
  }
  for (int run = first; run <= last; ++run, columns += kRunLength) {
    float8 block[kRunLength];
#pragma unroll
    for (int i = 0; i < kRunLength; ++i) block[i] = load_run(batch[i], run);
    transpose(block);
#pragma unroll
    for (int i = 0; i < kRunLength; ++i) columns[i] = block[i];
  }
}

ALWAYS_INLINE float8 sum_along(global const float8* columns, int channels,
                               global const struct Taps* taps) {
  float8 sum = taps->first_weight * columns[taps->first];
#pragma unroll 1
  for (int x = taps->first + channels; x < taps->last; x += channels)
    sum += taps->middle_weight * columns[x];
  return taps->last_weight == 0 ? sum : sum + taps->last_weight * columns[taps->last];
}

// Makes the sums along a batch of `rows`, for the strip's runs.
ALWAYS_INLINE void make_lines(Work work, const struct ResizeStripsTask* task, Share strip,
                              global const int* rows, global float8* columns,
                              global float8* lines) {
  global const struct Taps* taps =
      (global const struct Taps*)locate(work, task->at.element_taps) + strip.left * kRunLength;
  const int runs = strip.right - strip.left;
  // A strip may start or end within a pixel, whose other channels lie either side.
  const int first = max(taps[0].first - task->channels + 1, 0) / kRunLength;
  const int last =
      min(taps[runs * kRunLength - 1].last + task->channels - 1, task->image.length - 1) /
      kRunLength;
  if (task->image.type == kUint8) {
    load_columns(work, task, rows, first, last, kUint8, columns);
  } else {
    load_columns(work, task, rows, first, last, task->image.type, columns);
  }
  for (int run = 0; run < runs; ++run, taps += kRunLength) {
    float8 block[kRunLength];
#pragma unroll
    for (int i = 0; i < kRunLength; ++i)
      block[i] = sum_along(columns - first * kRunLength, task->channels, taps + i);
    transpose(block);
#pragma unroll
    for (int i = 0; i < kRunLength; ++i) lines[i * task->line_pitch + run] = block[i];
  }
}

// `first` times `weight` is the sum down all the rows but the last.
ALWAYS_INLINE void store_row(const struct ResizeStripsTask* task, Share strip, Row result,
                             struct Taps down, global const float8* first, float weight,
                             global const float8* last) {
  if (task->rounding.is_fixed_point) {
    global uchar8* bytes = (global uchar8*)result.bytes + strip.left;
    for (int i = 0; i < strip.right - strip.left; ++i)
      bytes[i] = convert_uchar8(blend_in_fixed_point(first[i], last[i], down));
    return;
  }
  for (int run = strip.left; run < strip.right; ++run, ++first, ++last) {
    store_run(result, run,
              finish_sum(weight * *first, down.last_weight == 0 ? (float8)(0) : *last, down,
                         task->rounding, elements_of(run)));
  }
}

KERNEL image_resize_strips(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct ResizeStripsTask));
  const struct ResizeStripsTask task = *(global const struct ResizeStripsTask*)work.task;
  global const int* used_rows = locate(work, task.at.used_rows);
  global const struct Taps* row_taps = locate(work, task.at.row_taps);
  const Share strip = share_of(task.runs, task.tile, work.group);
  global float8* lines =
      (global float8*)locate(work, task.at.scratch) + (long)work.group * task.scratch_pitch;
  global float8* partial = lines + kResizeLines * task.line_pitch;
  global float8* columns = partial + task.line_pitch;

  const int top = row_taps[strip.top].first;
  int made = top;
  for (int y = strip.top; y < strip.bottom; ++y) {
    const struct Taps down = row_taps[y];
    global const float8 *sum, *line;
    float weight = down.first_weight;
    for (int row = down.first; row <= down.last; ++row) {
      global float8* slot = lines + (row - top) % kResizeLines * task.line_pitch;
      if (row == made) {
        make_lines(work, &task, strip, used_rows + row, columns, slot);
        made += kRunLength;
      }
      line = slot;
      if (row == down.first) {
        sum = line;
      } else if (row < down.last) {
        for (int i = 0; i < strip.right - strip.left; ++i)
          partial[i] = weight * sum[i] + down.middle_weight * line[i];
        sum = partial;
        weight = 1;
      }
    }
    store_row(&task, strip, row_of(work, task.at.result, task.result, y), down, sum, weight, line);
  }
}
