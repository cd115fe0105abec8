// Upright tables on a CPU. A line holds each column's sum so far, and a row of the table is the
// running sum across it.
//
// tile_elements is a multiple of ROUND.

// Whole vectors, and whole pixels of any number of channels.
#define ROUND (3 * LANES)
#define ROWS_AT_ONCE 4

// The running sums of each channel within one vector.
Sum8 scan_lanes(Sum8 sums, int channels) {
  const Sum zero = 0;
  if (channels == 3) return sums + (Sum8)(zero, zero, zero, sums.s012, sums.s34 + sums.s01);
  // Pairs, then fours, then the whole: shuffles are the cheaper the less far they reach.
  if (channels == 1) {
    sums += (Sum8)(zero, sums.s0, zero, sums.s2, zero, sums.s4, zero, sums.s6);
    sums += (Sum8)(zero, zero, sums.s11, zero, zero, sums.s55);
  }
  if (channels == 2) sums += (Sum8)(zero, zero, sums.s01, zero, zero, sums.s45);
  if (channels == 1) return sums + (Sum8)(zero, zero, zero, zero, sums.s3333);
  if (channels == 2) return sums + (Sum8)(zero, zero, zero, zero, sums.s2323);
  return sums + (Sum8)(zero, zero, zero, zero, sums.s0123);
}

// For each lane of the next vector, the last of `sums` that has its channel.
Sum8 last_of_each_channel(Sum8 sums, int channels) {
  if (channels == 1) return sums.s77777777;
  if (channels == 2) return sums.s67676767;
  if (channels == 3) return sums.s56756756;
  return sums.s45674567;
}

// Adds `terms` to a vector of a line, and gives that vector's running sums.
__attribute__((always_inline)) Sum8 advance(global Sum* line, Sum8 terms, int channels) {
  const Sum8 columns = load_line(line) + terms;
  store_line(line, columns);
  return scan_lanes(columns, channels);
}

// Adds the span's terms in row `y` to `line`, and stores the line's running sums. `before` has what
// precedes them, for each lane's channel. One loop does both, so the arithmetic hides behind the
// stores.
__attribute__((always_inline)) void write_row(Work work, const struct TableTask* task, Span span,
                                              int y, int channels, Sum8 before, global Sum* line) {
  const int type = task->image.type, store = task->store;
  const bool squared = task->squared;
  global const void* pixels = (global const uchar*)locate(work, task->at.image) +
                              pixel_index(task, span.first, y) * pixel_bytes(type);
  global void* entries = (global uchar*)locate(work, task->at.table) +
                         ((long)y * task->table_pitch + span.first) * store_bytes(store);
  const long count = span.end - span.first, whole = count / LANES * LANES;
  for (long at = 0; at < whole; at += LANES) {
    const Sum8 sums = advance(line + at, to_terms(pixels_at(pixels, type, at), squared), channels);
    fetch_ahead(entries, store, at);
    store_sums(entries, store, at, before + sums);
    // Keeping the shuffle off `before` lets vectors overlap. Only three channels change lanes.
    if (channels == 3) before = last_of_each_channel(before, channels);
    before += last_of_each_channel(sums, channels);
  }
  if (whole == count) return;
  const Sum8 sums =
      advance(line + whole, to_terms(pixels_at(pixels, type, whole), squared), channels);
  store_some_sums(entries, store, whole, before + sums, count - whole);
}

void write_zeros(Work work, const struct TableTask* task, int first, int end, int y) {
  global void* table = locate(work, task->at.table);
#pragma unroll 1
  for (int at = first; at < end; ++at)
    store_sum(table, task->store, (long)y * task->table_pitch + at, 0);
}

// The entries just left of the tile in row `y`, for each lane's channel.
Sum8 entries_left_of(Work work, const struct TableTask* task, Tile tile, int y) {
  Sum entries[LANES];
#pragma unroll 1
  for (int i = 0; i < LANES; ++i) {
    if (i < task->image.channels) {
      global const Sum* edge = right_edge(work, task, tile.column - 1, i);
      entries[i] = entry_left_of(task, tile, y, tile.band > 0 ? edge[tile.top - 1] : 0, edge[y]);
    } else {
      entries[i] = entries[i - task->image.channels];
    }
  }
  return vload8(0, entries);
}

// Leaves each channel's sum of a whole tile's `line` in row `y` of the right edge.
void leave_right_edge(Work work, const struct TableTask* task, Tile tile, int y,
                      global const Sum* line) {
  Sum8 first = 0, second = 0, third = 0;
  for (int at = 0; at < task->tile_elements; at += ROUND) {
    first += load_line(line + at);
    second += load_line(line + at + LANES);
    third += load_line(line + at + 2 * LANES);
  }
  Sum lanes[ROUND];
  vstore8(first, 0, lanes);
  vstore8(second, 1, lanes);
  vstore8(third, 2, lanes);
  for (int channel = 0; channel < task->image.channels; ++channel) {
    Sum sum = 0;
    for (int i = channel; i < ROUND; i += task->image.channels) sum += lanes[i];
    right_edge(work, task, tile.column, channel)[y] = sum;
  }
}

KERNEL integral_edges_strips(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct TableTask));
  const struct TableTask task = *(global const struct TableTask*)work.task;
  const Tile tile = tile_at(&task, work.group);
  const Span span = span_of(&task, tile, 0);

  global Sum* line = new_lines(work, &task);
  const int bottom = tile.top + task.tile_rows;
  int y = tile.top;
  if (!has_right_edge(&task, tile.column)) {
    // With only the last row's sums wanted, the line need not be visited for each.
    const int end = min(bottom, task.image.height + 1);
    for (y = max(y, 1); y + ROWS_AT_ONCE <= end; y += ROWS_AT_ONCE) {
      add_terms(work, &task, span, y, ROWS_AT_ONCE, line);
    }
  }
  for (; y < bottom; ++y) {
    add_terms(work, &task, span, y, 1, line);
    if (has_right_edge(&task, tile.column)) leave_right_edge(work, &task, tile, y, line);
  }
  leave_edge(work, &task, task.at.columns, tile, span, line);
}

KERNEL integral_write_strips(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct TableTask));
  const struct TableTask task = *(global const struct TableTask*)work.task;
  const Tile tile = tile_at(&task, work.group);
  // The first row and column are zero, and the span is the rest.
  Span span = span_of(&task, tile, 0);
  if (tile.band == 0) write_zeros(work, &task, span.first, span.end, 0);
  span.first = max(span.first, task.image.channels);

  global Sum* line = new_lines(work, &task);
  load_edge(work, &task, task.at.columns, tile, span, line);
  for (int y = max(tile.top, 1); y < min(tile.top + task.tile_rows, task.image.height + 1); ++y) {
    write_zeros(work, &task, tile.left, span.first, y);
    const Sum8 before = tile.column > 0 ? entries_left_of(work, &task, tile, y) : 0;
    // A loop of its own for each number of channels makes the shuffles constants.
#pragma unroll
    for (int channels = 1; channels <= kMostChannels; ++channels) {
      if (channels == task.image.channels) write_row(work, &task, span, y, channels, before, line);
    }
  }
}
