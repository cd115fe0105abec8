// Sorted runs on a GPU. A group sorts one tile in local memory, by the form of bitonic sorting
// whose every exchange puts the lower key first, so that it suits any count.

KERNEL table_sort_tiles(global uchar* workspace, global uchar* resident, uint4 launch) {
  local ulong keys[kSortTile];
  local ushort places[kSortTile];
  const Work work = find_work(workspace, resident, launch, sizeof(struct SortTask));
  const struct SortTask task = *(global const struct SortTask*)work.task;
  const int filled = filled_rows(work, task.at.count, task.capacity);
  const int first = work.group * kSortTile, count = keys_in_span(&task, filled, work.group);
  for (int i = own_index(); i < count; i += GROUP_SIZE) {
    keys[i] = ((global const ulong*)locate(work, task.at.keys))[first + i];
    places[i] = i;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  int size = 2, stride = 1;
  do {
    for (int pair = own_index(); 2 * pair < count + stride; pair += GROUP_SIZE) {
      const int low = 2 * pair - (pair & (stride - 1));
      const int high = 2 * stride == size ? low ^ (size - 1) : low + stride;
      if (high >= count) continue;
      const ulong2 key = (ulong2)(keys[low], keys[high]);
      const ushort2 place = (ushort2)(places[low], places[high]);
      if (comes_before(key.x, place.x, key.y, place.y)) continue;
      keys[low] = key.y, places[low] = place.y;
      keys[high] = key.x, places[high] = place.x;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    size = stride == 1 ? 2 * size : size;
    stride = stride == 1 ? size / 2 : stride / 2;
  } while (size < 2 * count);

  const int start = work.group * min((int)kSortTile, task.most);
  for (int i = own_index(); i < min(count, task.most); i += GROUP_SIZE) {
    ((global ulong*)locate(work, task.at.sorted_keys))[start + i] = keys[i];
    ((global int*)locate(work, task.at.sorted_order))[start + i] = first + places[i];
  }
  store_sorted_count(work, &task, filled);
}
