// Labelling by union-find, with no locks and no rounds (after Jaiganesh and Burtscher, HPDC 2018),
// so a spiral costs no more than other shapes. A work-item takes words.
//
// A node's parent is always a lower node of its component. Only roots are linked, atomically. Any
// other node may be pointed at any ancestor by anyone, so those plain reads and writes race
// harmlessly.

#ifndef SHARED_READ
#define SHARED_READ(place) (*(volatile global int*)(place))
#define SHARED_WRITE(place, value) (*(volatile global int*)(place) = (value))
#endif

#define TASK(work) (*(global const struct ComponentsTask*)work.task)

int lowest_bit(ulong bits) { return popcount((bits & -bits) - 1); }

// Takes the lowest run of ones out of `bits`, and returns its first bit and its length.
ALWAYS_INLINE int2 take_run(ulong* bits) {
  const ulong run = *bits & ~(*bits + (*bits & -*bits));
  *bits ^= run;
  return (int2)(lowest_bit(run), popcount(run));
}

// The first column of each node.
ulong node_starts(ulong2 word) { return (word.x | word.y) & ~((word.x | word.y) << 1); }

// `bit` is a column of the word at `index` that has a pixel.
int node_in(ulong2 word, int index, int bit) {
  return index * kWordNodes + (63 - (int)clz(node_starts(word) & ULONG_MAX >> (63 - bit))) / 2;
}

ALWAYS_INLINE int root_of(global int* parents, int node) {
  for (int parent = SHARED_READ(parents + node); parent != node;) {
    const int above = SHARED_READ(parents + parent);
    if (above != parent) SHARED_WRITE(parents + node, above);
    node = parent, parent = above;
  }
  return node;
}

ALWAYS_INLINE void unite(global int* parents, int one, int other) {
  while ((one = root_of(parents, one)) != (other = root_of(parents, other))) {
    const int high = max(one, other), low = min(one, other);
    if (atomic_cmpxchg(parents + high, high, low) == high) return;
  }
}

// Only once the roots have been counted.
ALWAYS_INLINE int label_of(Work work, int node) {
  const int root = root_of(locate(work, TASK(work).at.parents), node), word = root / kWordNodes;
  const uint before = ((global const uint*)locate(work, TASK(work).at.roots))[word] &
                      ((1u << root % kWordNodes) - 1);
  return 1 + ((global const int*)locate(work, TASK(work).at.starts))[word] + popcount(before);
}

// The bits of a row's word that are in the image.
ulong columns_in(int width, int column) {
  return ULONG_MAX >> max((column + 1) * kWordPixels - width, 0);
}

// A bit for each byte that is not zero.
ulong bits_of_bytes(ulong bytes) {
  const ulong low = 0x7F7F7F7F7F7F7F7FUL;
  return ((((bytes & low) + low | bytes) & ~low) >> 7) * 0x0102040810204080UL >> 56;
}

ALWAYS_INLINE ulong row_bits(Work work, const struct ComponentsTask* task, int column, int y) {
  if (y >= task->height) return 0;
  global const ulong2* bytes =
      (global const ulong2*)row_of(work, task->at.mask, task->mask, y).bytes + 4 * column;
  ulong bits = 0;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const ulong2 sixteen = bytes[i];
    bits |= (bits_of_bytes(sixteen.x) | bits_of_bytes(sixteen.y) << 8) << 16 * i;
  }
  return (task->is_inverted ? ~bits : bits) & columns_in(task->width, column);
}

KERNEL components_pack(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct ComponentsTask));
  const struct ComponentsTask task = TASK(work);
  global int* parents = locate(work, task.at.parents);
  const Share share = own_share(work, task.words);
  for (int band = share.top; band < share.bottom; ++band) {
    for (int column = share.left; column < share.right; ++column) {
      const int index = band * task.words.columns + column, y = band * task.band_rows;
      const ulong top = row_bits(work, &task, column, y);
      const ulong2 word =
          (ulong2)(top, task.band_rows == 1 ? top : row_bits(work, &task, column, y + 1));
      ((global ulong2*)locate(work, task.at.words))[index] = word;
      for (ulong starts = node_starts(word); starts != 0; starts &= starts - 1) {
        const int node = index * kWordNodes + lowest_bit(starts) / 2;
        parents[node] = node;
      }
    }
  }
}

// Each pixel of `touching` is connected to the one that is `step` columns from the one above it.
ALWAYS_INLINE void unite_upwards(global int* parents, global const ulong2* words, int index,
                                 int above, ulong touching, int step) {
  for (; touching != 0; touching &= touching - 1) {
    const int bit = lowest_bit(touching), other = above + ((bit + step) >> 6);
    unite(parents, node_in(words[index], index, bit),
          node_in(words[other], other, (bit + step) & 63));
  }
}

KERNEL components_unite(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct ComponentsTask));
  const struct Grid grid = TASK(work).words;
  global const ulong2* words = locate(work, TASK(work).at.words);
  global int* parents = locate(work, TASK(work).at.parents);
  const Share share = own_share(work, grid);
  for (int band = share.top; band < share.bottom; ++band) {
    for (int column = share.left; column < share.right; ++column) {
      const int index = band * grid.columns + column, above = index - grid.columns;
      const ulong2 word = words[index];
      if ((word.x | word.y) == 0) continue;
      const bool has_left = column > 0, has_right = column + 1 < grid.columns;
      const ulong2 left = has_left ? words[index - 1] : (ulong2)(0);
      if ((word.x | word.y) & (left.x | left.y) >> 63)
        unite(parents, index * kWordNodes, node_in(left, index - 1, 63));
      if (band == 0) continue;

      // Where two runs touch, only their first contact counts.
      const ulong own = word.x, north = words[above].y;
      const ulong west = own << 1 | left.x >> 63,
                  north_west = north << 1 | (has_left ? words[above - 1].y >> 63 : 0);
      unite_upwards(parents, words, index, above, own & north & ~(west & north_west), 0);
      if (TASK(work).band_rows == 1) continue;
      const ulong east = own >> 1 | (has_right ? words[index + 1].x << 63 : 0),
                  north_east = north >> 1 | (has_right ? words[above + 1].y << 63 : 0);
      unite_upwards(parents, words, index, above, own & north_west & ~north & ~west, -1);
      unite_upwards(parents, words, index, above, own & north_east & ~north & ~east, 1);
    }
  }
}

KERNEL components_find_roots(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct ComponentsTask));
  const struct ComponentsTask task = TASK(work);
  const Share share = own_share(work, task.words);
  for (int band = share.top; band < share.bottom; ++band) {
    for (int index = band * task.words.columns + share.left;
         index < band * task.words.columns + share.right; ++index) {
      uint roots = 0;
      for (ulong starts = node_starts(((global const ulong2*)locate(work, task.at.words))[index]);
           starts != 0; starts &= starts - 1) {
        const int place = lowest_bit(starts) / 2, node = index * kWordNodes + place;
        roots |= (uint)(((global const int*)locate(work, task.at.parents))[node] == node) << place;
      }
      ((global uint*)locate(work, task.at.roots))[index] = roots;
      ((global int*)locate(work, task.at.root_counts))[index] = popcount(roots);
    }
  }
}

// Writes the labels of the components that are kept, or their mask. A work-item makes runs of
// pixels.
KERNEL components_paint(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct ComponentsTask));
  const struct ComponentsTask task = TASK(work);
  const Share share = own_share(work, task.runs);
  for (int y = share.top; y < share.bottom; ++y) {
    int node = -1, label = 0;
    for (int run = share.left; run < share.right; ++run) {
      const int index = y / task.band_rows * task.words.columns + run * kRunLength / kWordPixels,
                first = run * kRunLength % kWordPixels;
      const ulong2 word = ((global const ulong2*)locate(work, task.at.words))[index];
      const uchar pixels = (y % task.band_rows == 0 ? word.x : word.y) >> first;
      const int8 places = (int8)(0, 1, 2, 3, 4, 5, 6, 7);
      int8 labels = 0;
      for (ulong rest = pixels; rest != 0;) {
        const int2 span = take_run(&rest);
        if (node != node_in(word, index, first + span.x)) {
          label = label_of(work, node = node_in(word, index, first + span.x));
          if (label >= task.capacity || !((global const int*)locate(work, task.at.flags))[label])
            label = 0;
        }
        labels = places >= span.x & places < span.x + span.y ? (int8)(label) : labels;
      }
      if (task.at.labels)
        store_words(row_of(work, task.at.labels, task.labels, y), run, as_uint8(labels));
      if (task.at.filtered)
        store_mask(row_of(work, task.at.filtered, task.filtered, y), run,
                   labels != 0 | ((int8)(task.keeps_rest ? ~pixels : 0) >> places & 1) != 0, false);
    }
  }
}
