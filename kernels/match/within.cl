// Every row of each slice that is within a radius of each query, in no order. All are counted, and
// those that fit the list's places are written.

KERNEL match_within(global uchar* workspace, global uchar* resident, uint4 launch) {
  local int count;
  local Queue queue;
  const Slice slice = find_slice(find_work(workspace, resident, launch, sizeof(struct SelectTask)));
  const int lane = get_local_id(0);
  global const long* starts = locate(slice.work, slice.task.at.starts);
  const size_t start = slice.task.at.starts ? starts[slice.list] : slice.list * slice.task.k;
  const int places = slice.task.at.starts ? starts[slice.list + 1] - start : slice.task.k;
  global struct Neighbour* found =
      (global struct Neighbour*)locate(slice.work, slice.task.at.found) + start;
  const ulong limit = key_limit(&slice);
  if (lane == 0) count = 0;

  int first = 0;
  do {
    const int slots = queue_blocks(&slice, &queue, first, 0, limit);
    for (int index = lane; index < slots; index += GROUP_SIZE) {
      const ulong key = queued_key(&slice, &queue, index);
      const int place = key < limit ? take_place(&count) : places;
      if (place < places) found[place] = neighbour_of(&slice, key);
    }
    first += QUEUE_SIZE;
  } while (first < slice.blocks);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lane == 0) *slice.count = count;
}
