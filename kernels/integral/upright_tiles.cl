// Upright tables on a GPU. A group takes STEP rows at a time. Each work-item sums its column down
// into local memory, where each channel's pixels lie together. It then takes a segment of STEP
// pixels in one row, and sums across.
//
// A scan's launch takes longer than adding up a few edges does. So along an axis with few tiles,
// the edges are not scanned, and each tile adds up all those before it.
//
// tile_elements divides GROUP_SIZE. The tile's width in pixels, and tile_rows, are multiples of
// STEP. A table of several columns of tiles has one tile in each group.
//
// Values: MOST_ROWS, in a tile.

// Work-items next to each other take different rows, which this pitch puts in different banks.
#define PITCH (GROUP_SIZE + 1)
#define SEGMENTS (GROUP_SIZE / STEP)

// A work-item's two jobs, which are in the same tile.
typedef struct {
  Tile tile;
  int element, place;         // Its column, in the table and in local memory.
  int row, segment, channel;  // Its segment.
  int first_segment;          // Of that channel.
  bool is_last_segment;
} Role;

Role role_of(Work work, const struct TableTask* task) {
  const uint lane = get_local_id(0);
  const uint channels = task->image.channels, elements = task->tile_elements;
  const uint width = elements / channels;
  const uint in_tile = lane % elements;
  const Tile tile = tile_at(task, work.group * (GROUP_SIZE / elements) + lane / elements);
  const Role role = {
      .tile = tile,
      .element = tile.left + in_tile,
      .place = lane - in_tile + in_tile % channels * width + in_tile / channels,
      .row = lane % STEP,
      .segment = lane / STEP,
      .channel = in_tile / width,
      .first_segment = (lane - in_tile % width) / STEP,
      .is_last_segment = in_tile % width + STEP >= width,
  };
  return role;
}

// Carries `down` through a step's rows, leaving each running sum in `block`.
Sum sum_down(const Role* role, const Pixel* pixels, bool squared, Sum down, local Sum* block) {
#pragma unroll
  for (int squares = 0; squares <= 1; ++squares) {
    if (squares != squared) continue;
#pragma unroll
    for (int i = 0; i < STEP; ++i) {
      down += to_term(pixels[i], squares);
      block[i * PITCH + role->place] = down;
    }
  }
  return down;
}

local Sum* segment_of(const Role* role, local Sum* block) {
  return block + role->row * PITCH + role->segment * STEP;
}

Sum sum_of_earlier_segments(const Role* role, local const Sum* segment_sums) {
  const uint earlier = (1 << role->segment) - (1 << role->first_segment);
  Sum sum = 0;
#pragma unroll
  for (int i = 0; i < SEGMENTS - 1; ++i) {
    if (earlier >> i & 1) sum += segment_sums[i * STEP + role->row];
  }
  return sum;
}

KERNEL integral_edges_tiles(global uchar* workspace, global uchar* resident, uint4 launch) {
  local Sum block[STEP * PITCH];
  local Sum segment_sums[GROUP_SIZE];
  const Work work = find_work(workspace, resident, launch, sizeof(struct TableTask));
  const struct TableTask task = *(global const struct TableTask*)work.task;
  const Role role = role_of(work, &task);
  local const Sum* segment = segment_of(&role, block);
  global Sum* edge = right_edge(work, &task, role.tile.column, role.channel);
  const bool ends_rows = role.is_last_segment && has_right_edge(&task, role.tile.column) &&
                         role.tile.band < task.bands;

  Sum down = 0;
  for (int step = 0; step < task.tile_rows; step += STEP) {
    const int top = role.tile.top + step;
    Pixel pixels[STEP];
    load_pixels(work, &task, role.element, top, pixels);
    down = sum_down(&role, pixels, task.squared, down, block);
    barrier(CLK_LOCAL_MEM_FENCE);

    Sum across = 0;
#pragma unroll
    for (int i = 0; i < STEP; ++i) across += segment[i];
    segment_sums[get_local_id(0)] = across;
    barrier(CLK_LOCAL_MEM_FENCE);

    if (ends_rows) edge[top + role.row] = sum_of_earlier_segments(&role, segment_sums) + across;
  }
  leave_edge(work, &task, task.at.columns, role.tile, role.element, down);
}

// The first of the edges that add up to all those before `end`.
int first_edge(int end, bool is_scanned) { return is_scanned ? max(end - 1, 0) : 0; }

// The sum of all terms above an element of the tile.
Sum sum_above(Work work, const struct TableTask* task, Tile tile, int element) {
  if (element >= row_elements(task) || tile.band >= task->bands) return 0;
  const int first = first_edge(tile.band, task->is_scanned_down);
  return total_of(bottom_edge(work, task, task->at.columns, first) + element, row_elements(task),
                  tile.band - first);
}

// How many bands above the tile add up to its corner.
int corner_parts(const struct TableTask* task, Tile tile) {
  return tile.column > 0 ? tile.band - first_edge(tile.band, task->is_scanned_down) : 0;
}

// Adds up the right edges of the tiles to the left. `lefts` gets the tile's own rows, and `corners`
// the last rows of the bands above, both as [row][channel].
void gather_left_edges(Work work, const struct TableTask* task, Tile tile, local Sum* lefts,
                       local Sum* corners) {
  if (tile.column == 0) return;
  const uint channels = task->image.channels;
  const int first = first_edge(tile.column, task->is_scanned_across);
  const long step = right_edge(work, task, 1, 0) - right_edge(work, task, 0, 0);
  const uint own = task->tile_rows * channels;
  for (uint i = get_local_id(0); i < own + corner_parts(task, tile) * channels; i += GROUP_SIZE) {
    const int row = i / channels;
    const int y =
        i < own ? tile.top + row : tile.top - 1 - (row - task->tile_rows) * task->tile_rows;
    local Sum* result = i < own ? lefts + i : corners + (i - own);
    *result = total_of(right_edge(work, task, first, i % channels) + y, step, tile.column - first);
  }
}

// Stores the work-item's column of a step. `starts` has what precedes each segment.
void store_column(Work work, const struct TableTask* task, const Role* role, int top,
                  local const Sum* block, local const Sum* starts) {
  if (role->element >= row_elements(task)) return;
  const int rows = task->image.height + 1 - top;
  local const Sum* column = block + role->place;
  local const Sum* start = starts + role->place / STEP * STEP;
  global void* table = locate(work, task->at.table);
  const long first = (long)top * task->table_pitch + role->element;
  if (rows < STEP) {
#pragma unroll 1
    for (int i = 0; i < rows; ++i) {
      store_sum(table, task->store, first + (long)i * task->table_pitch,
                start[i] + column[i * PITCH]);
    }
    return;
  }
#pragma unroll
  for (int store = FIRST_STORE; store <= LAST_STORE; ++store) {
    if (store != task->store) continue;
    global uchar* entry = (global uchar*)table + first * store_bytes(store);
#pragma unroll
    for (int i = 0; i < STEP; ++i, entry += (long)task->table_pitch * store_bytes(store)) {
      store_sum(entry, store, 0, start[i] + column[i * PITCH]);
    }
  }
}

KERNEL integral_write_tiles(global uchar* workspace, global uchar* resident, uint4 launch) {
  local Sum block[STEP * PITCH];
  local Sum lefts[MOST_ROWS * kMostChannels];
  local Sum segment_sums[GROUP_SIZE];
  local Sum starts[GROUP_SIZE] __attribute__((aligned(16)));
  const Work work = find_work(workspace, resident, launch, sizeof(struct TableTask));
  const struct TableTask task = *(global const struct TableTask*)work.task;
  const int channels = task.image.channels;
  const Role role = role_of(work, &task);
  local Sum* segment = segment_of(&role, block);

  gather_left_edges(work, &task, role.tile, lefts, block);
  Sum down = sum_above(work, &task, role.tile, role.element);
  barrier(CLK_LOCAL_MEM_FENCE);

  Sum corner = 0;
#pragma unroll 4
  for (int i = 0; i < corner_parts(&task, role.tile); ++i)
    corner += block[i * channels + role.channel];
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int step = 0; step < task.tile_rows; step += STEP) {
    const int top = role.tile.top + step;
    Pixel pixels[STEP];
    load_pixels(work, &task, role.element, top, pixels);
    down = sum_down(&role, pixels, task.squared, down, block);
    barrier(CLK_LOCAL_MEM_FENCE);

    Sum across = 0;
#pragma unroll
    for (int i = 0; i < STEP; ++i) segment[i] = across += segment[i];
    segment_sums[get_local_id(0)] = across;
    barrier(CLK_LOCAL_MEM_FENCE);

    const Sum edges = role.tile.column > 0 ? lefts[(step + role.row) * channels + role.channel] : 0;
    starts[get_local_id(0)] = entry_left_of(&task, role.tile, top + role.row, corner, edges) +
                              sum_of_earlier_segments(&role, segment_sums);
    barrier(CLK_LOCAL_MEM_FENCE);

    store_column(work, &task, &role, top, block, starts);
  }
}
