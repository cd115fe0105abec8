// Every window's sum of squares, in float64. If the method centres, they are of the deviations from
// the window's mean, which is also found, and each channel has its own. Otherwise they are of the
// values of all channels.
//
// A difference of table entries would carry the rounding error and the NaNs of other pixels. Here
// nothing is subtracted: a line is cut into blocks as long as the window, and each window is the
// end of one block and the start of the next. Both parts are summed about the entry where they
// meet. That lies in the window, so a flat one gives exactly zero, and little cancels in any other.
//
// One pass runs down the image, and another across its results. A work-item takes blocks of LANES
// neighbouring lines.
//
// Values: BUNCH, the loads that are made together, since a long window leaves a GPU few work-items
// to hide them behind.

typedef struct {
  Lanes mean, squares;
} Variance;

// A work-item's lines.
typedef struct {
  bool is_down, centres;  // Constants, for which the functions below are specialised.
  int first, channel;
  Picture image;
  global const double* source_means;
  global const double* source_squares;
  global double* means;  // At position 0.
  global double* squares;
} Lines;

ALWAYS_INLINE Variance entry_at(const Lines* lines, const struct VariancesTask* task,
                                int position) {
  Variance entry = {(Lanes)0, (Lanes)0};
  if (!lines->is_down) {
    entry.squares =
        entries_along(lines->source_squares, task->source, lines->first, position, lines->channel);
    if (!lines->centres) return entry;
    entry.mean =
        entries_along(lines->source_means, task->source, lines->first, position, lines->channel);
  } else if (lines->centres) {
    entry.mean = widen(values_at(lines->image, lines->first, position, lines->channel));
  } else {
#pragma unroll
    for (int channel = 0; channel < 4; ++channel) {
      if (channel > 0 && channel >= task->image.channels) break;
      const Lanes value = widen(values_at(lines->image, lines->first, position, channel));
      entry.squares += value * value;
    }
  }
  return entry;
}

// Asks for what the next lines will read at this position, and for the place of a later result.
ALWAYS_INLINE void fetch_next(const Lines* lines, const struct VariancesTask* task, int position) {
  if (lines->is_down) {
    fetch(pixel_at(lines->image, lines->first, position), CACHE_LINE);
  } else {
    const size_t index = entry_index(task->source, lines->first, position, lines->channel);
    const size_t ahead = (2 + (position & 1)) * CACHE_LINE;
    fetch(lines->source_squares + index, ahead);
    if (lines->centres) fetch(lines->source_means + index, ahead);
  }
  const size_t ahead = (task->window + 16) * sizeof(double4);
  fetch(lines->squares + 4 * position, ahead);
  if (lines->centres) fetch(lines->means + 4 * position, ahead);
}

ALWAYS_INLINE Variance stored_at(const Lines* lines, int position) {
  const Variance variance = {
      lines->centres ? *(global Lanes*)(lines->means + 4 * position) : (Lanes)0,
      *(global Lanes*)(lines->squares + 4 * position)};
  return variance;
}

ALWAYS_INLINE void store_at(const Lines* lines, int position, Variance variance) {
  if (lines->centres) *(global Lanes*)(lines->means + 4 * position) = variance.mean;
  *(global Lanes*)(lines->squares + 4 * position) = variance.squares;
}

// In `sums`, `mean` is the sum of the entries' means less the pivot, and `squares` is about that.
ALWAYS_INLINE Variance add_entry(Variance sums, Variance entry, Lanes pivot, double entry_pixels) {
  const Lanes deviation = entry.mean - pivot;
  sums.mean += deviation;
  sums.squares += entry.squares + deviation * deviation * entry_pixels;
  return sums;
}

ALWAYS_INLINE void variance_block(const Lines* lines, const struct VariancesTask* task, int first) {
  const int middle = first + task->window - 1, last = min(middle, task->positions - 1);
  const Lanes pivot = entry_at(lines, task, middle).mean;
  const double share = lines->centres ? 1.0 / task->window : 0;
  const double entry_pixels = lines->centres && !lines->is_down ? task->entry_pixels : 1;
  Variance entries[BUNCH], starts[BUNCH];

  Variance sums = {(Lanes)0, (Lanes)0};
  for (int position = middle; position >= first; position -= BUNCH) {
#pragma unroll
    for (int i = 0; i < BUNCH; ++i) entries[i] = entry_at(lines, task, max(position - i, first));
#pragma unroll
    for (int i = 0; i < BUNCH; ++i) {
      sums = add_entry(sums, entries[i], pivot, entry_pixels);
      if (position - i >= first && position - i <= last) store_at(lines, position - i, sums);
    }
  }

  sums.mean = sums.squares = 0;
  for (int position = first; position <= last; position += BUNCH) {
#pragma unroll
    for (int i = 0; i < BUNCH; ++i) {
      const int at = min(position + i, last);
      entries[i] = entry_at(lines, task, at + task->window - 1);
      starts[i] = stored_at(lines, at);
      fetch_next(lines, task, at);
    }
#pragma unroll
    for (int i = 0; i < BUNCH; ++i) {
      if (position + i > first) sums = add_entry(sums, entries[i], pivot, entry_pixels);
      const Lanes deviations = starts[i].mean + sums.mean, rest = deviations * share;
      Variance variance = {pivot + rest, starts[i].squares + sums.squares};
      if (lines->centres) variance.squares -= deviations * rest * entry_pixels;
      if (position + i <= last) store_at(lines, position + i, variance);
    }
  }
}

ALWAYS_INLINE void variance_lines(Work work, const struct VariancesTask* task, bool is_down,
                                  bool centres) {
  const int items_abreast = task->target.quads * (4 / LANES) * task->channels;
  const int line = item_in_task(work) % items_abreast / task->channels * LANES;
  const int channel = item_in_task(work) % task->channels;
  const size_t start = entry_index(task->target, 0, line, channel);
  const Lines lines = {is_down,
                       centres,
                       line,
                       channel,
                       picture_at(work, task->at.image, task->image),
                       locate(work, task->at.source_means),
                       locate(work, task->at.source_squares),
                       (global double*)locate(work, task->at.means) + start,
                       (global double*)locate(work, task->at.squares) + start};
  const int run = task->blocks_per_item * task->window;
  const int first = item_in_task(work) / items_abreast * run;
  for (int block = first; block < min(first + run, task->positions); block += task->window) {
    variance_block(&lines, task, block);
  }
}

KERNEL template_variances(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct VariancesTask));
  const struct VariancesTask task = *(global const struct VariancesTask*)work.task;
  const bool is_down = task.at.image != 0, centres = task.at.means != 0;
  if (is_down && centres) variance_lines(work, &task, true, true);
  if (is_down && !centres) variance_lines(work, &task, true, false);
  if (!is_down && centres) variance_lines(work, &task, false, true);
  if (!is_down && !centres) variance_lines(work, &task, false, false);
}
