// Erosion or dilation by any element, exactly: the least key of source(p + e - anchor) over the
// element's cells e, for each channel. A compound operation's subtraction is fused into the store.
//
// The cost follows the element's horizontal runs, not its area. The tile is doubled level by level
// into minima of 1, 2, 4, ... neighbours, and a run is covered by at most two probes of the widest
// level that fits in it. The element arrives as data, so a new one compiles nothing.
//
// A work-group makes TILE_WIDTH x TILE_HEIGHT pixels of one channel. One work-item makes OUTPUTS of
// them, down a column.
//
// Values: TILE_WIDTH, TILE_HEIGHT, BLOCK_SIDE (the largest ElementBlock).

#define PITCH (TILE_WIDTH + BLOCK_SIDE)
#define LEVEL_SIZE (PITCH * (TILE_HEIGHT + BLOCK_SIDE))
#define OUTPUTS (TILE_WIDTH * TILE_HEIGHT / GROUP_SIZE)
#define LOAD_WIDTH 32  // Work-items that share a row when a level is filled.

// The coordinate that stands for `at`, or -1 if no pixel does.
int source_coordinate(int at, int size, int border) {
  if (at >= 0 && at < size) return at;
  if (border == kBorderReplicate) return replicate(at, size);
  if (border == kBorderReflect) return reflect(at, size);
  if (border == kBorderReflect101) return reflect_101(at, size);
  return -1;
}

void load_tile(local KEY* tile, int2 extent, int2 origin, global const PIXEL* channel,
               const struct MorphologyTask* task, KEY outside) {
  const int lane = get_local_id(0);
  for (int x = lane % LOAD_WIDTH; x < extent.x; x += LOAD_WIDTH) {
    const int source_x = source_coordinate(origin.x + x, task->width, task->border);
    for (int y = lane / LOAD_WIDTH; y < extent.y; y += GROUP_SIZE / LOAD_WIDTH) {
      const int source_y = source_coordinate(origin.y + y, task->height, task->border);
      tile[y * PITCH + x] =
          source_x < 0 || source_y < 0
              ? outside
              : key_of(channel[(size_t)source_y * task->pitch + source_x * task->channels],
                       task->dilate);
    }
  }
}

// Makes minima of 2 * span neighbours from minima of `span`.
void double_level(local KEY* wider, local const KEY* level, int2 extent, int span) {
  const int lane = get_local_id(0);
  for (int x = lane % LOAD_WIDTH; x + 2 * span <= extent.x; x += LOAD_WIDTH) {
    for (int y = lane / LOAD_WIDTH; y < extent.y; y += GROUP_SIZE / LOAD_WIDTH) {
      wider[y * PITCH + x] = min(level[y * PITCH + x], level[y * PITCH + x + span]);
    }
  }
}

KERNEL morphology_runs_tiles(global uchar* workspace, global uchar* resident, uint4 launch) {
  local KEY levels[2][LEVEL_SIZE];
  const Work work = find_work(workspace, resident, launch, sizeof(struct MorphologyTask));
  const struct MorphologyTask task = *(global const struct MorphologyTask*)work.task;
  const int channel = work.group % task.channels;
  const int tile = work.group / task.channels;
  const int tiles_across = divide_up(task.width, TILE_WIDTH);
  const int2 origin = (int2)(tile % tiles_across * TILE_WIDTH, tile / tiles_across * TILE_HEIGHT);
  const int lane = get_local_id(0);
  const int2 own = (int2)(lane % TILE_WIDTH, lane / TILE_WIDTH * OUTPUTS);

  global const PIXEL* source = locate(work, task.at.source);
  global const struct ElementBlock* blocks = locate(work, task.at.blocks);
  global const int* probes = locate(work, task.at.probes);
  global const PIXEL* border_value = locate(work, task.at.border_value);
  const KEY outside = task.border == kBorderConstant ? key_of(*border_value, task.dilate) : KEY_MAX;

  KEY least[OUTPUTS];
#pragma unroll
  for (int i = 0; i < OUTPUTS; ++i) least[i] = KEY_MAX;

  for (int index = 0; index < task.block_count; ++index) {
    global const struct ElementBlock* block = blocks + index;
    const int2 extent = (int2)(TILE_WIDTH + block->width - 1, TILE_HEIGHT + block->height - 1);
    load_tile(levels[0], extent, origin + (int2)(block->left, block->top), source + channel, &task,
              outside);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int level = 0; level < block->levels; ++level) {
      local const KEY* minima = levels[level % 2];
      for (int probe = block->level_starts[level]; probe < block->level_starts[level + 1];
           ++probe) {
        local const KEY* probed = minima + own.y * PITCH + own.x + probes[probe];
#pragma unroll
        for (int i = 0; i < OUTPUTS; ++i) least[i] = min(least[i], probed[i * PITCH]);
      }
      if (level + 1 < block->levels)
        double_level(levels[1 - level % 2], minima, extent, 1 << level);
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }

  global const PIXEL* other = locate(work, task.at.other);
  global PIXEL* target = locate(work, task.at.target);
#pragma unroll
  for (int i = 0; i < OUTPUTS; ++i) {
    const int2 at = origin + own + (int2)(0, i);
    if (at.x >= task.width || at.y >= task.height) continue;
    const size_t element = (size_t)at.y * task.pitch + at.x * task.channels + channel;
    PIXEL result = pixel_of(least[i], task.dilate);
    if (task.combine == kResultMinusOther) result = subtract(result, other[element]);
    if (task.combine == kOtherMinusResult) result = subtract(other[element], result);
    target[element] = result;
  }
}
