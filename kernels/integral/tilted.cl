// Tilted tables: entry (X, Y) is the sum of the terms with |x - X| <= Y - y. That triangle is the
// one above it plus a V, whose arms are running sums along the diagonals:
//
//   falling(x, y) = term(x, y) + falling(x - 1, y - 1)
//   rising(x, y)  = term(x, y) + rising(x + 1, y - 1)
//   entry(x, y)   = entry(x, y - 1) + term(x, y) + falling(x - 1, y - 1) + rising(x + 1, y - 1)
//
// A tile runs these down its rows, along with `halo` elements on each side, which is as far as a
// diagonal travels in a band. It does so in three stages:
//   kStageDiagonals  starts from zero, and leaves bottom edges of both diagonals to be scanned.
//   kStageColumns    starts from those, and leaves a bottom edge of entries to be scanned.
//   kStageTable      starts from all three, and writes the table.

// The edges that a stage starts from, or zero for those that are not ready.
Address ready_edges(const struct TableTask* task, Address edges, int made_in_stage) {
  return task->stage > made_in_stage ? edges : 0;
}
