// A whole erosion or dilation by any element that fits in local memory, for GPUs, exactly.
//
// A work-group widens its tile level by level. At each, a work-item collects the runs that the
// level covers into LINE words of one row, which it holds in registers. Neighbours take different
// rows, which an odd pitch puts in different banks.
//
// Values: LINE.

// Takes two probes at a time, as probe_tiles.cl does. `line` is under the probe (0, 0).
ALWAYS_INLINE void collect(Minima* minima, local const WORD* line, int pitch,
                           global const struct Probe* probes, int count) {
#pragma unroll 1
  for (int index = 0; index < count; index += 2) {
    const struct Probe first = probes[index], second = probes[index + 1];
#pragma unroll
    for (int i = 0; i < LINE; ++i) {
      minima[i] = least(minima[i], least(keys_past(line + first.y * pitch + i, first.x),
                                         keys_past(line + second.y * pitch + i, second.x)));
    }
  }
}

KERNEL morphology_runs_tiles(global uchar* workspace, global uchar* resident, uint4 launch) {
  local WORD tile[LOCAL_WORDS];
  const Work work = find_work(workspace, resident, launch, sizeof(struct MorphologyLocalTask));
  const struct MorphologyLocalTask task = *(global const struct MorphologyLocalTask*)work.task;
  const int2 corner = own_corner(work, &task);
  load_tile(tile, work, &task, corner);

  const uint lane = get_local_id(0), rows = task.tile_height;
  local WORD* line = tile + lane % rows * task.tile_pitch + lane / rows * LINE;
  const WORD no_key = NO_KEY;
  Minima minima[LINE];
#pragma unroll
  for (int i = 0; i < LINE; ++i) minima[i] = unpack(&no_key, 0);
  global const struct Probe* probes = locate(work, task.at.probes);
  global const struct MorphologyLevel* level = locate(work, task.at.levels);
  int span = 1;
  do {
    widen_tile(tile, &task, span, level->span);
    collect(minima, line, task.tile_pitch, probes, level->probe_count);
    probes += level->probe_count;
    span = level++->span;
  } while (span < task.length);
  barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll
  for (int i = 0; i < LINE; ++i) line[i] = pack(minima[i]);
  barrier(CLK_LOCAL_MEM_FENCE);
  store_tile(tile, work, &task, corner);
}
