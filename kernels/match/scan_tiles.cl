// Exhaustive k-nearest search, for GPUs, with selection fused in so that distances never reach
// global memory. A metric file supplies the arithmetic on 32-bit words. Ties go to the lower row.
//
// A work-group takes TILE queries through one slice of the rows, TILE rows at a time. One work-item
// computes 4 x 4 distances of each such tile, then the first TILE work-items each offer one query's
// distances to its list.
//
// Values: TILE. GROUP_SIZE is (TILE / 4)^2, and also 4 TILE.

#define DEPTH 16  // Words of each descriptor held in local memory at a time.

// Four words of a descriptor, with every byte past its end made zero.
uint4 load_words(global const uint4* descriptor, int first_word, int length_bytes) {
  const int4 bytes = clamp(length_bytes - 4 * (first_word + (int4)(0, 1, 2, 3)), 0, 4);
  if (bytes.x == 0) return 0;
  const uint4 partial_mask = ((uint4)(1) << as_uint4(8 * bytes)) - 1;
  return descriptor[first_word / 4] & (partial_mask | as_uint4(bytes == 4));
}

void store_transposed(local uint* words, int word, int descriptor, uint4 values) {
  words[(word + 0) * TILE + descriptor] = values.x;
  words[(word + 1) * TILE + descriptor] = values.y;
  words[(word + 2) * TILE + descriptor] = values.z;
  words[(word + 3) * TILE + descriptor] = values.w;
}

void accumulate_block(Partial* partials, uint4 queries, uint4 rows) {
  const uint query_words[4] = {queries.x, queries.y, queries.z, queries.w};
  const uint row_words[4] = {rows.x, rows.y, rows.z, rows.w};
#pragma unroll
  for (int i = 0; i < 16; ++i) {
    partials[i] = accumulate(partials[i], query_words[i % 4], row_words[i / 4]);
  }
}

KERNEL match_scan_tiles(global uchar* workspace, global uchar* resident, uint4 launch) {
  local uint4 query_words[DEPTH][TILE / 4], row_words[DEPTH][TILE / 4];
  local ulong keys[TILE][TILE];
  const Work work = find_work(workspace, resident, launch, sizeof(struct ScanTask));
  const struct ScanTask task = *(global const struct ScanTask*)work.task;
  const int lane = get_local_id(0);
  const int query_tiles = divide_up(task.queries, TILE);
  const int first_query = work.group % query_tiles * TILE;
  const int slice = work.group / query_tiles;
  const int slice_end = min(task.rows, (slice + 1) * task.slice_rows);
  const int words = divide_up(task.length_bytes, 4);

  // This work-item's part in loading, in computing and in selecting.
  const int loaded = lane % TILE, loaded_word = lane / TILE * 4;
  const int query_quad = lane % (TILE / 4), row_quad = lane / (TILE / 4);
  const bool selects = lane < TILE && first_query + lane < task.queries;

  global const uint4* query = (global const uint4*)locate(work, task.at.query) +
                              (size_t)min(first_query + loaded, task.queries - 1) * task.pitch;
  global const uint4* train = locate(work, task.at.train);
  global struct Candidate* list = (global struct Candidate*)locate(work, task.at.lists) +
                                  ((size_t)slice * task.queries + first_query + loaded) * task.k;
  for (int i = 0; i < (selects ? task.k : 0); ++i) list[i] = no_candidate();
  ulong worst_key = ULONG_MAX;

  for (int first_row = slice * task.slice_rows; first_row < slice_end; first_row += TILE) {
    global const uint4* row = train + (size_t)min(first_row + loaded, slice_end - 1) * task.pitch;
    Partial partials[16] = {0};
    Total totals[16] = {0};
    for (int word = 0; word < words; word += DEPTH) {
      store_transposed((local uint*)query_words, loaded_word, loaded,
                       load_words(query, word + loaded_word, task.length_bytes));
      store_transposed((local uint*)row_words, loaded_word, loaded,
                       load_words(row, word + loaded_word, task.length_bytes));
      barrier(CLK_LOCAL_MEM_FENCE);
      for (int depth = 0; depth < min(DEPTH, words - word); depth += 4) {
#pragma unroll
        for (int i = 0; i < 4; ++i) {
          accumulate_block(partials, query_words[depth + i][query_quad],
                           row_words[depth + i][row_quad]);
        }
      }
      if ((word + DEPTH) % kPartialWords == 0 || word + DEPTH >= words) {
#pragma unroll
        for (int i = 0; i < 16; ++i) {
          totals[i] = add_partial(totals[i], partials[i]);
          partials[i] = 0;
        }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
#pragma unroll
    for (int i = 0; i < 16; ++i) {
      keys[4 * row_quad + i / 4][4 * query_quad + i % 4] = key_of(totals[i]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int i = 0; i < (selects ? min(TILE, slice_end - first_row) : 0); ++i) {
      const struct Candidate candidate = {keys[i][lane], task.image, first_row + i};
      if (candidate.key < worst_key) {
        replace_worst(list, task.k, candidate);
        worst_key = list[0].key;
      }
    }
  }
}
