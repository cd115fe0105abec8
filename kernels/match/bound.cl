// What every way of bounding starts and ends with.

// More than underflow can take from a sum of 4096 terms.
#define UNDERFLOW_MARGIN 0x1p-110f

// The part of the table that one unit fills. A unit is a strip, a work-group or a warp.
typedef struct {
  int first_query, queries;
  int first_block, end_block;
  global float* bounds;  // The first query's.
} Stripe;

// Counted tensors shrink the task, whose spare units then get stripes with no blocks. It keeps a
// query and a row, though nothing will read their bound.
ALWAYS_INLINE struct BoundTask filled_task(Work work) {
  struct BoundTask task = *(global const struct BoundTask*)work.task;
  task.queries = max(
      filled_rows(work, task.at.query_count, task.first_query + task.queries) - task.first_query,
      1);
  task.rows = max(filled_rows(work, task.at.row_count, task.rows), 1);
  return task;
}

// Neighbouring units take the same rows, which the cache shares between them.
Stripe find_stripe(Work work, struct BoundTask task, int unit, int unit_queries) {
  const int units_across = divide_up(task.queries, unit_queries);
  const int first_query = unit % units_across * unit_queries;
  const int first_block = unit / units_across * task.stripe_blocks;
  const Stripe stripe = {
      first_query, min(unit_queries, task.queries - first_query), first_block,
      min(first_block + task.stripe_blocks, divide_up(task.rows, task.block_rows)),
      (global float*)locate(work, task.at.bounds) + (size_t)first_query * task.bounds_pitch};
  return stripe;
}

// `sum` may be negative, infinite or NaN. The result is a finite number, and at least +0.
float finish_bound(float sum, float shrink) {
  const float bound = (sum > FLT_MAX ? FLT_MAX : sum) * shrink - UNDERFLOW_MARGIN;
  return bound > 0 ? bound : 0.0f;
}
