// scan_tiles.cl's search, for CPUs. One work-item takes TILE queries through one slice of the rows.
// It compares four queries with two rows at a time, eight words of each at once, and passes TILE
// rows under all of its queries while they are cached.
//
// Values: TILE.

#define QUERIES 4
#define ROWS 2

Lane sum_lanes(Partial partial) {
  return ((partial.s0 + partial.s4) + (partial.s2 + partial.s6)) +
         ((partial.s1 + partial.s5) + (partial.s3 + partial.s7));
}

void accumulate_block(Partial* partials, global const int* const* queries,
                      global const int* const* rows, int word, Whole mask) {
#pragma unroll
  for (int i = 0; i < QUERIES * ROWS; ++i) {
    partials[i] = accumulate(partials[i], vload8(0, queries[i % QUERIES] + word) & mask,
                             vload8(0, rows[i / QUERIES] + word) & mask);
  }
}

void compare_block(Total* totals, global const int* const* queries, global const int* const* rows,
                   int length_bytes) {
  const int whole_words = length_bytes / (4 * LANES) * LANES;
  for (int first = 0; 4 * first < length_bytes; first += kPartialWords) {
    Partial partials[QUERIES * ROWS] = {0};
    for (int word = first; word < min(first + kPartialWords, whole_words); word += LANES) {
      accumulate_block(partials, queries, rows, word, (Whole)(-1));
    }
    if (whole_words < first + kPartialWords && 4 * whole_words < length_bytes) {
      const Whole bytes = clamp(length_bytes - 4 * (whole_words + LANE_INDICES), 0, 4);
      accumulate_block(partials, queries, rows, whole_words,
                       (((Whole)(1) << 8 * bytes) - 1) | (bytes == 4));
    }
#pragma unroll
    for (int i = 0; i < QUERIES * ROWS; ++i) {
      const Lane sum = sum_lanes(partials[i]);
      totals[i] = first == 0 ? total_of(sum) : add_partial(totals[i], sum);
    }
  }
}

KERNEL match_scan_strips(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct ScanTask));
  const struct ScanTask task = *(global const struct ScanTask*)work.task;
  const int query_tiles = divide_up(task.queries, TILE);
  const int first_query = work.group % query_tiles * TILE;
  const int queries = min(TILE, task.queries - first_query);
  const int slice = work.group / query_tiles;
  const int slice_end = min(task.rows, (slice + 1) * task.slice_rows);
  const size_t pitch = 4 * task.pitch;
  global const int* query_words =
      (global const int*)locate(work, task.at.query) + first_query * pitch;
  global const int* train_words = locate(work, task.at.train);
  global struct Candidate* lists = (global struct Candidate*)locate(work, task.at.lists) +
                                   ((size_t)slice * task.queries + first_query) * task.k;
  for (int i = 0; i < queries * task.k; ++i) lists[i] = no_candidate();
  // Nothing beats the places past the last query.
  ulong worst_keys[TILE];
  for (int i = 0; i < TILE; ++i) worst_keys[i] = i < queries ? ULONG_MAX : 0;

  for (int tile = slice * task.slice_rows; tile < slice_end; tile += TILE) {
    for (int query = 0; query < queries; query += QUERIES) {
      global const int* own[QUERIES];
#pragma unroll
      for (int i = 0; i < QUERIES; ++i) own[i] = query_words + min(query + i, queries - 1) * pitch;
      for (int row = tile; row < min(tile + TILE, slice_end); row += ROWS) {
        global const int* others[ROWS];
#pragma unroll
        for (int i = 0; i < ROWS; ++i)
          others[i] = train_words + min(row + i, slice_end - 1) * pitch;
        Total totals[QUERIES * ROWS];
        compare_block(totals, own, others, task.length_bytes);
#pragma unroll
        for (int i = 0; i < QUERIES * ROWS; ++i) {
          const int index = query + i % QUERIES;
          const struct Candidate candidate = {key_of(totals[i]), task.image, row + i / QUERIES};
          if (candidate.key >= worst_keys[index] || candidate.row >= slice_end) continue;
          replace_worst(lists + index * task.k, task.k, candidate);
          worst_keys[index] = lists[index * task.k].key;
        }
      }
    }
  }
}
