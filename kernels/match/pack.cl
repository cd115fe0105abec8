// Copies descriptors into packed rows, and weighs them. One work-item handles one row.

// Under this, no product of two rows can overflow.
#define MAX_WEIGHT 1e37f

// The bits of a vector that lie within the descriptor.
uint4 live_bits(int vector, int length_bytes) {
  const int4 bytes = clamp(length_bytes - 16 * vector - (int4)(0, 4, 8, 12), (int4)(0), (int4)(4));
  return (((uint4)(1) << as_uint4(8 * bytes)) - 1) | as_uint4(bytes == 4);
}

KERNEL match_pack(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct PackTask));
  const struct PackTask task = *(global const struct PackTask*)work.task;
  const int row = item_in_task(work);
  if (row >= task.rows) return;
  const int source_row =
      task.at.indices ? ((global const int*)locate(work, task.at.indices))[row] : row;
  global const uint4* restrict source =
      (global const uint4*)locate(work, task.at.source) + (size_t)source_row * task.vectors;
  global uint4* restrict target =
      (global uint4*)locate(work, task.at.rows) + (size_t)row * task.vectors;

  uint4 counts = 0;
  float4 squares = 0;
#pragma unroll 4
  for (int i = 0; i < task.vectors; ++i) {
    const uint4 vector = (source[i] ^ task.flip) & live_bits(i, task.length_bytes);
    target[i] = vector;
    counts = task.metric == kBits ? counts + popcount(vector)
                                  : add_byte_products(counts, vector, vector);
    if (task.metric == kFloatsL2) squares = fma(as_float4(vector), as_float4(vector), squares);
  }
  if (!task.at.weights) return;
  // A row too large to multiply, or with a NaN, gets a weight that makes its bounds zero.
  const float square = (squares.x + squares.y) + (squares.z + squares.w);
  const float weight = square < MAX_WEIGHT ? square * task.shrink : -INFINITY;
  ((global uint*)locate(work, task.at.weights))[row] =
      task.metric == kFloatsL2 ? as_uint(weight) : counts.x + counts.y + counts.z + counts.w;
}
