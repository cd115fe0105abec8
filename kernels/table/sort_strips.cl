// Sorted runs on a CPU. A work-item passes its span's keys through a heap of the lowest so far,
// which most fail to enter if few are wanted, and then sorts the heap.

typedef struct {
  global ulong* keys;
  global int* order;
} Heap;

// Puts a key at `place` or below it, in a heap whose root is its last in order.
void sift_down(Heap heap, int size, int place, ulong key, int index) {
  for (int child = 2 * place + 1; child < size; place = child, child = 2 * child + 1) {
    child += child + 1 < size && comes_before(heap.keys[child], heap.order[child],
                                              heap.keys[child + 1], heap.order[child + 1]);
    if (comes_before(heap.keys[child], heap.order[child], key, index)) break;
    heap.keys[place] = heap.keys[child];
    heap.order[place] = heap.order[child];
  }
  heap.keys[place] = key;
  heap.order[place] = index;
}

KERNEL table_sort_strips(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct SortTask));
  const struct SortTask task = *(global const struct SortTask*)work.task;
  const int filled = filled_rows(work, task.at.count, task.capacity);
  const int first = work.group * task.span, count = keys_in_span(&task, filled, work.group);
  const int size = min(count, task.most), start = work.group * min(task.span, task.most);
  global const ulong* keys = locate(work, task.at.keys);
  const Heap heap = {(global ulong*)locate(work, task.at.sorted_keys) + start,
                     (global int*)locate(work, task.at.sorted_order) + start};

  for (int i = size - 1; i >= 0; --i) sift_down(heap, size, i, keys[first + i], first + i);
  for (int i = first + size; i < first + count; ++i) {
    if (keys[i] < heap.keys[0]) sift_down(heap, size, 0, keys[i], i);
  }
  for (int last = size - 1; last > 0; --last) {
    const ulong key = heap.keys[last];
    const int index = heap.order[last];
    heap.keys[last] = heap.keys[0];
    heap.order[last] = heap.order[0];
    sift_down(heap, last, 0, key, index);
  }
  store_sorted_count(work, &task, filled);
}
