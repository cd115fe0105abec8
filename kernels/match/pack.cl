// Copies descriptors into packed rows, and weighs them. Each of a row's work-items takes
// every `row_lanes`-th vector.

// Under this, no product of two rows can overflow.
#define MAX_WEIGHT 1e37f

// The bits of a vector that lie within the descriptor.
uint4 live_bits(int vector, int length_bytes) {
  const int4 bytes = clamp(length_bytes - 16 * vector - (int4)(0, 4, 8, 12), (int4)(0), (int4)(4));
  return (((uint4)(1) << as_uint4(8 * bytes)) - 1) | as_uint4(bytes == 4);
}

ALWAYS_INLINE uint4 pack_vector(struct PackTask task, uint4 source, int vector) {
  const uint4 bits = (source ^ task.flip) & live_bits(vector, task.length_bytes);
  if (task.metric != kBitPairs) return bits;
  const uint2 even = 0x55555555u;
  return (uint4)(bitselect(bits.hi << 1, bits.lo, even), bitselect(bits.hi, bits.lo >> 1, even));
}

// Returns the work-item's part of the row's weight. That of floats is held as its bits.
ALWAYS_INLINE uint copy_part(Work work, struct PackTask task, int row, int lane) {
  const int source_row =
      task.at.indices ? ((global const int*)locate(work, task.at.indices))[row] : row;
  global const uint4* restrict source =
      (global const uint4*)locate(work, task.at.source) + (size_t)source_row * task.vectors;
  global uint4* restrict target =
      (global uint4*)locate(work, task.at.rows) + (size_t)row * task.vectors;
  uint4 counts = 0;
  float4 squares = 0;
  for (int i = lane; i < task.vectors; i += task.row_lanes) {
    const uint4 vector = task.at.indices ? source[i] : pack_vector(task, source[i], i);
    target[i] = vector;
    if (task.metric == kFloatsL2) {
      squares = add_real(kFloatsL2, squares, vector, 0);
    } else if (task.at.weights) {
      counts = add_narrow(task.metric, counts, vector, 0);
    }
  }
  return task.metric == kFloatsL2 ? as_uint((squares.x + squares.y) + (squares.z + squares.w))
                                  : counts.x + counts.y + counts.z + counts.w;
}

ALWAYS_INLINE uint weight_of(struct PackTask task, local const uint* parts) {
  uint count = 0;
  float square = 0;
  for (int i = 0; i < task.row_lanes; ++i) {
    count += parts[i];
    square += as_float(parts[i]);
  }
  // A row too large to multiply, or with a NaN, gets a weight that makes its bounds zero.
  return task.metric == kFloatsL2 ? as_uint(square < MAX_WEIGHT ? square : -INFINITY) : count;
}

KERNEL match_pack(global uchar* workspace, global uchar* resident, uint4 launch) {
  local uint parts[GROUP_SIZE];
  const Work work = find_work(workspace, resident, launch, sizeof(struct PackTask));
  const struct PackTask task = *(global const struct PackTask*)work.task;
  const int item = get_local_id(0), lane = item % task.row_lanes;
  const int row = work.group * (GROUP_SIZE / task.row_lanes) + item / task.row_lanes;
  const bool is_filled = row < filled_rows(work, task.at.count, task.rows);
  parts[item] = is_filled ? copy_part(work, task, row, lane) : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (is_filled && lane == 0 && task.at.weights) {
    ((global uint*)locate(work, task.at.weights))[row] = weight_of(task, parts + item);
  }
}
