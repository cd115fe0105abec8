// Non-maximum suppression: the best peaks of a map of finite scores. A peak is better than every
// other position within the radius on both axes, and of equal scores the first in reading order is
// the better.
//
// The map is cut into cells no more than one larger than the radius, so only a cell's best can be a
// peak. The first launch finds those. The second compares each with its neighbours, and lists the
// peaks in no order. Once the best are sorted, the last describes them.

// Lower is better. The high half orders the scores, and the low half is the position.
typedef ulong Key;

uint rank_of(float signed_score) {
  const uint bits = as_uint(signed_score + 0.0f);  // Which makes both zeros the same.
  return bits ^ (as_uint(as_int(bits) >> 31) | 0x80000000u);
}

int2 position_of(Key key, int width) { return (int2)((uint)key % width, (uint)key / width); }

ALWAYS_INLINE Key best_in(global const float* scores, const struct PeaksTask* task, int2 first,
                          int2 end) {
  uint best = UINT_MAX;
  int2 at = first;
  for (int y = first.y; y < end.y; ++y) {
    global const float* row = scores + (size_t)y * task->pitch;
    uint least = UINT_MAX;
    for (int x = first.x; x < end.x; ++x) {
      const uint rank = rank_of(row[x] * task->sign);
      least = rank < least ? rank : least;
    }
    at.y = least < best ? y : at.y;
    best = least < best ? least : best;
  }
  while (rank_of(scores[(size_t)at.y * task->pitch + at.x] * task->sign) != best) ++at.x;
  return upsample(best, (uint)(at.y * task->width + at.x));
}

typedef struct {
  int2 map, side;  // The sizes of the map and of a cell.
  int across;
  int2 share;  // The group's cells.
} Cells;

Cells cells_of(Work work, const struct PeaksTask* task) {
  const int across = divide_up(task->width, task->cell_width);
  const int count = across * divide_up(task->height, task->cell_height);
  const Cells cells = {(int2)(task->width, task->height),
                       (int2)(task->cell_width, task->cell_height), across,
                       share_of(count, work.group, task->workers)};
  return cells;
}

KERNEL template_cell_bests(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct PeaksTask));
  const struct PeaksTask task = *(global const struct PeaksTask*)work.task;
  global Key* bests = locate(work, task.at.bests);
  const Cells cells = cells_of(work, &task);
  for (int cell = cells.share.x + own_index(); cell < cells.share.y; cell += GROUP_SIZE) {
    const int2 corner = (int2)(cell % cells.across, cell / cells.across) * cells.side;
    bests[cell] =
        best_in(locate(work, task.at.scores), &task, corner, min(corner + cells.side, cells.map));
  }
  if (item_in_task(work) == 0) *(global int*)locate(work, task.at.total) = 0;
}

// Most are beaten by a cell that lies wholly within the radius, which its best shows. Only after
// those are the better cells at the edge searched.
ALWAYS_INLINE bool is_peak(Work work, const struct PeaksTask* task, Cells cells, Key key) {
  global const Key* bests = locate(work, task->at.bests);
  const int2 at = position_of(key, task->width), radius = (int2)(task->radius_x, task->radius_y);
  const int2 first = max(at - radius, (int2)0), end = min(at + radius + 1, cells.map);
  const int2 first_cell = first / cells.side, last_cell = (end - 1) / cells.side;
  for (int y = first_cell.y + 1; y < last_cell.y; ++y) {
    bool is_beaten = false;
    for (int x = first_cell.x + 1; x < last_cell.x; ++x) {
      is_beaten |= bests[y * cells.across + x] < key;
    }
    if (is_beaten) return false;
  }
  for (int y = first_cell.y; y <= last_cell.y; ++y) {
    const int step = y == first_cell.y || y == last_cell.y ? 1 : max(last_cell.x - first_cell.x, 1);
    for (int x = first_cell.x; x <= last_cell.x; x += step) {
      const Key other = bests[y * cells.across + x];
      if (other >= key) continue;
      const int2 there = position_of(other, task->width), corner = (int2)(x, y) * cells.side;
      if (all(there >= first & there < end) ||
          best_in(locate(work, task->at.scores), task, max(corner, first),
                  min(corner + cells.side, end)) < key) {
        return false;
      }
    }
  }
  return true;
}

// A CPU's core would wait for the others at every atomic, so it lists this many at once.
#define HELD_KEYS (GROUP_SIZE == 1 ? 64 : 1)

KERNEL template_find_peaks(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct PeaksTask));
  const struct PeaksTask task = *(global const struct PeaksTask*)work.task;
  const Cells cells = cells_of(work, &task);
  Key held[HELD_KEYS];
  int count = 0;
  for (int cell = cells.share.x + own_index(); cell < cells.share.y; cell += GROUP_SIZE) {
    const Key key = ((global const Key*)locate(work, task.at.bests))[cell];
    if (key >> 32 <= rank_of(task.threshold) && is_peak(work, &task, cells, key))
      held[count++] = key;
    if (count == 0 || (count < HELD_KEYS && cell + GROUP_SIZE < cells.share.y)) continue;
    global Key* found = (global Key*)locate(work, task.at.found) +
                        atomic_add((global int*)locate(work, task.at.total), count);
    for (; count > 0; --count) found[count - 1] = held[count - 1];
  }
}

// Where the parabola through three scores turns. The middle one is the best.
float vertex_of(float before, float middle, float after) {
  // Scaled, so that nothing overflows.
  const float rise = before / 4 - middle / 4, fall = after / 4 - middle / 4;
  return rise + fall == 0 ? 0 : clamp((rise - fall) / (rise + fall) / 2, -0.5f, 0.5f);
}

KERNEL template_describe_peaks(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct PeaksTask));
  const struct PeaksTask task = *(global const struct PeaksTask*)work.task;
  const int2 share =
      share_of(filled_rows(work, task.at.count, task.most_peaks), work.group, task.workers);
  for (int peak = share.x + own_index(); peak < share.y; peak += GROUP_SIZE) {
    const int2 at =
        position_of(((global const Key*)locate(work, task.at.chosen))[peak], task.width);
    global const float* score =
        (global const float*)locate(work, task.at.scores) + (size_t)at.y * task.pitch + at.x;
    float2 position = convert_float2(at);
    if (task.radius_x > 0 && at.x > 0 && at.x < task.width - 1)
      position.x += vertex_of(score[-1], *score, score[1]);
    if (task.radius_y > 0 && at.y > 0 && at.y < task.height - 1)
      position.y += vertex_of(score[-task.pitch], *score, score[task.pitch]);
    ((global int4*)locate(work, task.at.boxes))[peak] =
        (int4)(at, task.pattern_width, task.pattern_height);
    ((global float4*)locate(work, task.at.positions))[peak] = (float4)(position, 0, 0);
    ((global float*)locate(work, task.at.peak_scores))[peak] = *score;
  }
}
