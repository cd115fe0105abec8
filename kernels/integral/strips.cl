// What the CPU's table kernels share. One work-item takes a whole tile, a row at a time, and keeps
// its running sums in lines of its own, which stay in the cache. A CPU stores long runs much faster
// than short ones, so tiles are wide, and their lines too long for private memory. Each line has
// room for a vector more than it holds.

#define LANES 8

// The elements of a row from `first` up to `end`.
typedef struct {
  int first, end;
} Span;

// The tile's elements and `halo` more on each side, as far as the table goes.
Span span_of(const struct TableTask* task, Tile tile, int halo) {
  const Span span = {max(tile.left - halo, 0),
                     min(tile.left + task->tile_elements + halo, row_elements(task))};
  return span;
}

// A vector at any element of a line. vload8() and vstore8() may move it in halves.
typedef struct __attribute__((packed)) {
  Sum8 sums;
} Unaligned;

Sum8 load_line(global const Sum* line) { return ((global const Unaligned*)line)->sums; }
void store_line(global Sum* line, Sum8 sums) { ((global Unaligned*)line)->sums = sums; }

// The sums of a vector of terms over `rows` rows.
__attribute__((always_inline)) Sum8 sum_rows(global const void* image, int type, bool squared,
                                             long index, long pitch, int rows) {
  Sum8 sums = to_terms(pixels_at(image, type, index), squared);
#pragma unroll
  for (int i = 1; i < rows; ++i)
    sums += to_terms(pixels_at(image, type, index + i * pitch), squared);
  return sums;
}

// Adds the span's terms in `rows` rows from `y` to `line`, and zeros to at most a vector after
// them. `rows` is a constant, and either all of them have pixels or none has.
__attribute__((always_inline)) void add_terms(Work work, const struct TableTask* task, Span span,
                                              int y, int rows, global Sum* line) {
  if (y < 1 || y > task->image.height) return;
  global const void* image = locate(work, task->at.image);
  const long first = pixel_index(task, span.first, y), pitch = task->image.pitch;
  const long count = span.end - span.first;
  long at = max(task->image.channels - span.first, 0);
  // Each kind of term gets a loop of its own.
#pragma unroll
  for (int kind = 2 * FIRST_PIXEL_TYPE; kind <= 2 * LAST_PIXEL_TYPE + 1; ++kind) {
    if (kind != 2 * task->image.type + task->squared) continue;
    for (; at + LANES <= count; at += LANES) {
      const Sum8 sums = sum_rows(image, kind / 2, kind % 2, first + at, pitch, rows);
      store_line(line + at, load_line(line + at) + sums);
    }
  }
  if (at < count) {
    const Sum8 sums = sum_rows(image, task->image.type, task->squared, first + at, pitch, rows);
    const Sum8 lanes = (Sum8)(0, 1, 2, 3, 4, 5, 6, 7);
    store_line(line + at, load_line(line + at) + (lanes < (Sum)(count - at) ? sums : 0));
  }
}

// Asks for the table's memory half a page ahead of an entry, since a CPU's own prefetching stops at
// each page. It saves a tenth of the time on a Zen 2.
void fetch_ahead(global const void* table, int store, long index) {
  fetch(table, index * store_bytes(store) + 2048);
}

// Stores the first `count` of `sums`, which is fewer than all.
void store_some_sums(global void* table, int store, long index, Sum8 sums, int count) {
  Sum each[LANES];
  vstore8(sums, 0, each);
#pragma unroll 1
  for (int i = 0; i < count; ++i) store_sum(table, store, index + i, each[i]);
}

// The tile's own part of the lines, as zeros.
global Sum* new_lines(Work work, const struct TableTask* task) {
  const int count = task->line_pitch;
  global Sum* lines = (global Sum*)locate(work, task->at.lines) + (long)work.group * count;
  for (int i = 0; i < count; ++i) lines[i] = 0;
  return lines;
}

// Copies the span's part of the edge above the tile, if there is one, to `line`.
void load_edge(Work work, const struct TableTask* task, Address edges, Tile tile, Span span,
               global Sum* line) {
  if (edges == 0 || tile.band == 0) return;
  global const Sum* edge = bottom_edge(work, task, edges, tile.band - 1) + span.first;
  for (int i = 0; i < span.end - span.first; ++i) line[i] = edge[i];
}

void leave_edge(Work work, const struct TableTask* task, Address edges, Tile tile, Span span,
                global const Sum* line) {
  if (!has_bottom_edge(task, tile.band)) return;
  global Sum* edge = bottom_edge(work, task, edges, tile.band) + span.first;
  for (int i = 0; i < span.end - span.first; ++i) edge[i] = line[i];
}
