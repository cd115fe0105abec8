// Which of each query's nearest rows are matches, by the radius, the ratio test and the
// cross-check, exactly as engine/search/rules.cc decides on the host. One work-item takes one
// query.

#define NOBODY ((struct Neighbour){0, -1})

bool is_nearer(struct Neighbour a, struct Neighbour b) {
  return a.sum < b.sum || (a.sum == b.sum && a.position < b.position);
}

// The nearest in any of a query's lists that is further than `last`, or else NOBODY.
struct Neighbour next_after(global const int* counts, global const struct Neighbour* found,
                            struct ListShape shape, int query, struct Neighbour last) {
  struct Neighbour best = NOBODY;
  for (int slice = 0; slice < shape.slices; ++slice) {
    global const struct Neighbour* list = found + ((size_t)query * shape.slices + slice) * shape.k;
    const int count = counts[(size_t)slice * shape.counts_pitch + query];
    int low = 0;
    for (int high = count; low < high;) {
      const int middle = (low + high) / 2;
      const bool is_further = is_nearer(last, list[middle]);
      low = is_further ? low : middle + 1;
      high = is_further ? middle : high;
    }
    if (low < count && (best.position < 0 || is_nearer(list[low], best))) best = list[low];
  }
  return best;
}

float distance_of(const struct JudgeTask* task, ulong sum) {
  const float value = task->metric >= kIntsL2 ? as_float((uint)sum) : (float)sum;
  return task->takes_root ? sqrt(value) : value;
}

// Whether nearest < ratio * second in float64, as callers' own code has it. Whole distances often
// tie, so the product's rounding matters, and is done in integers for devices without that type.
bool passes_ratio(const struct JudgeTask* task, float nearest, float second) {
  if (nearest == 0 || second == 0) return nearest < second;
  int nearest_exponent, second_exponent;
  const ulong nearest_bits = frexp(nearest, &nearest_exponent) * 0x1p24f;
  const ulong second_bits = frexp(second, &second_exponent) * 0x1p24f;
  // The product has 76 or 77 bits. It must pass `nearest` by more than half of a float64's last
  // place.
  const ulong limit = nearest_bits << 30 | 1;
  const int shift = 23 + nearest_exponent - second_exponent - task->ratio_exponent;
  if (shift < 21 || shift > 24) return shift < 21;
  const ulong high = mul_hi(task->ratio_mantissa, second_bits),
              low = task->ratio_mantissa * second_bits;
  return high > limit >> (64 - shift) || (high == limit >> (64 - shift) && low > limit << shift);
}

bool is_match(Work work, const struct JudgeTask* task, int query, struct Neighbour nearest) {
  if (nearest.position < 0 || nearest.sum > task->max_sum) return false;
  if (task->ratio_mantissa) {
    const struct Neighbour second = next_after(
        locate(work, task->at.counts), locate(work, task->at.found), task->lists, query, nearest);
    if (second.position >= 0 &&
        !passes_ratio(task, distance_of(task, nearest.sum), distance_of(task, second.sum)))
      return false;
  }
  return !task->at.back_counts ||
         next_after(locate(work, task->at.back_counts), locate(work, task->at.back_found),
                    task->back_lists, nearest.position, NOBODY)
                 .position == query;
}

KERNEL match_judge(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct JudgeTask));
  const struct JudgeTask task = *(global const struct JudgeTask*)work.task;
  const int query = item_in_task(work);
  if (query >= task.queries) return;
  bool goes_on = query < filled_rows(work, task.at.query_count, task.queries);
  struct Neighbour neighbour = NOBODY;
  for (int place = query * task.places; place < (query + 1) * task.places; ++place) {
    if (goes_on) {
      neighbour = next_after(locate(work, task.at.counts), locate(work, task.at.found), task.lists,
                             query, neighbour);
      goes_on = is_match(work, &task, query, neighbour);
    }
    ((global int*)locate(work, task.at.flags))[place] = goes_on;
    if (!goes_on) continue;
    ((global int*)locate(work, task.at.queries))[place] = query;
    ((global int*)locate(work, task.at.images))[place] = task.image;
    ((global int*)locate(work, task.at.rows))[place] = neighbour.position;
    ((global float*)locate(work, task.at.distances))[place] = distance_of(&task, neighbour.sum);
  }
}
