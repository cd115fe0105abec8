// What the kernels for rectangles share. A rectangle is clipped to the image. One that is then
// empty has a sum of 0, and NaN for its mean and variance.

typedef struct {
  int left, top, right, bottom;  // The last two are just outside.
} Bounds;

Bounds bounds_of(Work work, const struct StatisticsTask* task, int rectangle) {
  const int4 given = ((global const int4*)locate(work, task->at.rectangles))[rectangle];
  const int2 size = (int2)(task->image.width, task->image.height);
  const int2 first = clamp(given.xy, (int2)0, size);
  const int2 end = clamp(add_sat(given.xy, given.zw), first, size);
  const Bounds bounds = {first.x, first.y, end.x, end.y};
  return bounds;
}

int area_of(Bounds bounds) { return (bounds.right - bounds.left) * (bounds.bottom - bounds.top); }

void store_statistic(global void* results, int store, int index, WidestFloat value) {
  if (store == kStoreFloat32) ((global float*)results)[index] = value;
  if (store == kStoreFloat64) ((global WidestFloat*)results)[index] = value;
}

// `offsets` and `squares` sum the pixels' distances from any one value, and their squares. The
// nearer that value is to the mean, the less cancels.
void store_statistics(Work work, const struct StatisticsTask* task, int rectangle, int channel,
                      WidestFloat area, WidestFloat sum, WidestFloat offsets, WidestFloat squares) {
  const int index = rectangle * task->statistics_pitch + channel;
  const WidestFloat variance = (squares - offsets * (offsets / area)) / area;
  store_statistic(locate(work, task->at.means), task->store, index, sum / area);
  store_statistic(locate(work, task->at.variances), task->store, index, variance);
}
