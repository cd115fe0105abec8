// Tilted tables on a CPU. The diagonals' sums stay where they are in their lines, and the row's
// window onto each line slides by a pixel.

// Moves `entries` down a row, and stores them if there is a table.
void add_arms(global void* table, int store, long index, global const Sum* falling,
              global const Sum* rising, long count, global Sum* entries) {
  for (long at = 0; at < count; at += LANES) {
    const Sum8 sums = load_line(entries + at) + (load_line(falling + at) + load_line(rising + at));
    store_line(entries + at, sums);
    if (table == 0) continue;
    if (at + LANES <= count) {
      fetch_ahead(table, store, index + at);
      store_sums(table, store, index + at, sums);
    } else {
      store_some_sums(table, store, index + at, sums, count - at);
    }
  }
}

KERNEL integral_tilted_strips(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct TableTask));
  const struct TableTask task = *(global const struct TableTask*)work.task;
  const Tile tile = tile_at(&task, work.group);
  const Span own = span_of(&task, tile, 0), all = span_of(&task, tile, task.halo);
  const int count = own.end - own.first, skipped = own.first - all.first;
  global void* table = locate(work, task.at.table);

  global Sum* entries = new_lines(work, &task);
  // The diagonals have half each of what is left.
  global Sum* falling = entries + task.tile_elements + task.halo;
  global Sum* rising = entries + (task.line_pitch + task.tile_elements) / 2;
  load_edge(work, &task, ready_edges(&task, task.at.falling, kStageDiagonals), tile, all, falling);
  load_edge(work, &task, ready_edges(&task, task.at.rising, kStageDiagonals), tile, all, rising);
  load_edge(work, &task, ready_edges(&task, task.at.columns, kStageColumns), tile, own, entries);

  for (int y = tile.top; y < min(tile.top + task.tile_rows, task.image.height + 1); ++y) {
    falling -= task.image.channels;
    rising += task.image.channels;
    add_terms(work, &task, all, y, 1, falling);
    if (task.stage != kStageDiagonals) {
      add_arms(task.stage == kStageTable ? table : 0, task.store,
               (long)y * task.table_pitch + own.first, falling + skipped, rising + skipped, count,
               entries);
    }
    add_terms(work, &task, all, y, 1, rising);
  }

  if (task.stage == kStageDiagonals) {
    leave_edge(work, &task, task.at.falling, tile, own, falling + skipped);
    leave_edge(work, &task, task.at.rising, tile, own, rising + skipped);
  }
  if (task.stage == kStageColumns) leave_edge(work, &task, task.at.columns, tile, own, entries);
}
