// Non-maximum suppression: the best peaks of a map of finite scores. A peak is better than every
// other position within the radius on both axes, and of equal scores the first in reading order is
// the better.
//
// The map is cut into cells no more than one larger than the radius, so only a cell's best can be a
// peak. The first launch finds those. The second compares each with its neighbours, and every group
// shortlists the best of its peaks. One group then picks the best of all, in no order.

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
  if (item_in_task(work) == 0) {
    *(global int*)locate(work, task.at.shortlisted) = 0;
    *(global int*)locate(work, task.at.total) = 0;
  }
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

KERNEL template_find_peaks(global uchar* workspace, global uchar* resident, uint4 launch) {
  local int tallies[TALLIES];
  local int count, next_place;
  const Work work = find_work(workspace, resident, launch, sizeof(struct PeaksTask));
  const struct PeaksTask task = *(global const struct PeaksTask*)work.task;
  const Cells cells = cells_of(work, &task);
  global const Key* bests = locate(work, task.at.bests);
  global Key* found = (global Key*)locate(work, task.at.found) + cells.share.x;
  if (own_index() == 0) count = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int cell = cells.share.x + own_index(); cell < cells.share.y; cell += GROUP_SIZE) {
    const Key key = bests[cell];
    if (key >> 32 <= rank_of(task.threshold) && is_peak(work, &task, cells, key)) {
      found[count_up(&count)] = key;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  if (own_index() == 0) {
    atomic_add((global int*)locate(work, task.at.total), count);
    next_place =
        atomic_add((global int*)locate(work, task.at.shortlisted), min(count, task.most_peaks));
  }
  const Key last = last_to_keep(found, count, task.most_peaks, tallies);
  global Key* shortlist = locate(work, task.at.shortlist);
  for (int index = own_index(); index < count; index += GROUP_SIZE) {
    if (found[index] <= last) shortlist[count_up(&next_place)] = found[index];
  }
}

// Where the parabola through three scores turns. The middle one is the best.
float vertex_of(float before, float middle, float after) {
  // Scaled, so that nothing overflows.
  const float rise = before / 4 - middle / 4, fall = after / 4 - middle / 4;
  return rise + fall == 0 ? 0 : clamp((rise - fall) / (rise + fall) / 2, -0.5f, 0.5f);
}

struct Peak peak_of(Key key, global const float* scores, const struct PeaksTask* task) {
  const int2 at = position_of(key, task->width);
  global const float* score = scores + (size_t)at.y * task->pitch + at.x;
  struct Peak peak = {at.x, at.y, task->pattern_width, task->pattern_height, 0, 0, *score};
  if (task->radius_x > 0 && at.x > 0 && at.x < task->width - 1) {
    peak.offset_x = vertex_of(score[-1], *score, score[1]);
  }
  if (task->radius_y > 0 && at.y > 0 && at.y < task->height - 1) {
    peak.offset_y = vertex_of(score[-task->pitch], *score, score[task->pitch]);
  }
  return peak;
}

// One group.
KERNEL template_pick_peaks(global uchar* workspace, global uchar* resident, uint4 launch) {
  local int tallies[TALLIES];
  local int next_place;
  const Work work = find_work(workspace, resident, launch, sizeof(struct PeaksTask));
  const struct PeaksTask task = *(global const struct PeaksTask*)work.task;
  global const Key* shortlist = locate(work, task.at.shortlist);
  const int count = *(global const int*)locate(work, task.at.shortlisted);
  if (own_index() == 0) next_place = 0;
  const Key last = last_to_keep(shortlist, count, task.most_peaks, tallies);

  global struct Peak* peaks = locate(work, task.at.peaks);
  for (int index = own_index(); index < count; index += GROUP_SIZE) {
    if (shortlist[index] > last) continue;
    peaks[count_up(&next_place)] = peak_of(shortlist[index], locate(work, task.at.scores), &task);
  }
}
