// The extrema of the differences between an octave's layers (Lowe, IJCV 2004, sections 3 and 4).
//
// One is at least as far from zero as its 26 neighbours. A quadratic then places it to a fraction
// of a pixel and of a layer, and it is dropped if it does not settle, is faint or lies on an edge.
// They are listed in no order, with keys that sort the strongest first. Two that settle at one
// place are the same, and have the same key.
//
// Differences are never stored. A work-item sifts runs of pixels by the neighbours that it has in
// registers, which leaves about one in a hundred to look up the rest.

#define MOST_MOVES 5
#define PLACE_BITS 34

// A pixel of one difference, and the steps to the next row and difference.
typedef struct {
  global const float* layer;
  int down;
  long deeper;
} Spot;

ALWAYS_INLINE float difference_at(Spot spot, int x, int y, int layer) {
  global const float* pixel = spot.layer + layer * spot.deeper + y * spot.down + x;
  return pixel[spot.deeper] - pixel[0];
}

ALWAYS_INLINE Spot spot_at(Work work, const struct ExtremaTask* task, int3 at) {
  const struct Octave octave = task->octave;
  const Spot spot = {(global const float*)locate(work, task->at.pyramid) + octave.offset +
                         at.z * octave.layer_size + at.y * octave.pitch + at.x,
                     octave.pitch, octave.layer_size};
  return spot;
}

// Whether it is as far from zero as the rows above and below it, in all three differences.
ALWAYS_INLINE bool leads_other_rows(Spot spot) {
  const float value = difference_at(spot, 0, 0, 0), sign = value > 0 ? 1 : -1;
#pragma unroll 1
  for (int i = 0; i < 3; ++i) {
    const int layer = i == 2 ? -1 : i;
    bool leads = true;
#pragma unroll
    for (int x = -1; x <= 1; ++x) {
      leads &= (value - difference_at(spot, x, -1, layer)) * sign >= 0;
      leads &= (value - difference_at(spot, x, 1, layer)) * sign >= 0;
    }
    if (!leads) return false;
  }
  return true;
}

// The quadratic through a pixel's neighbours, for values from 0 to 1.
typedef struct {
  float value;
  float3 slope, curvature;
  float3 twist;  // xy, xz, yz
} Quadratic;

ALWAYS_INLINE Quadratic fit_quadratic(Spot spot) {
#define D(x, y, layer) difference_at(spot, x, y, layer)
  const float unit = 1.0f / 255, centre = D(0, 0, 0);
  const float3 after = (float3)(D(1, 0, 0), D(0, 1, 0), D(0, 0, 1));
  const float3 before = (float3)(D(-1, 0, 0), D(0, -1, 0), D(0, 0, -1));
  const float3 twist = (float3)(D(1, 1, 0) - D(-1, 1, 0) - D(1, -1, 0) + D(-1, -1, 0),
                                D(1, 0, 1) - D(-1, 0, 1) - D(1, 0, -1) + D(-1, 0, -1),
                                D(0, 1, 1) - D(0, -1, 1) - D(0, 1, -1) + D(0, -1, -1));
  const Quadratic fit = {centre * unit, (after - before) * (unit / 2),
                         (after + before - 2 * centre) * unit, twist * (unit / 4)};
  return fit;
}

// Zero if it has none.
float3 vertex_of(Quadratic fit) {
  const float3 first = (float3)(fit.curvature.x, fit.twist.xy);
  const float3 second = (float3)(fit.twist.x, fit.curvature.y, fit.twist.z);
  const float3 third = (float3)(fit.twist.yz, fit.curvature.z);
  const float determinant = dot(first, cross(second, third));
  const float3 solved =
      (float3)(dot(fit.slope, cross(second, third)), dot(fit.slope, cross(third, first)),
               dot(fit.slope, cross(first, second)));
  return determinant == 0 ? (float3)(0) : solved * (-1 / determinant);
}

bool lies_on_edge(Quadratic fit, float ratio) {
  const float trace = fit.curvature.x + fit.curvature.y;
  const float determinant = fit.curvature.x * fit.curvature.y - fit.twist.x * fit.twist.x;
  return determinant <= 0 || trace * trace * ratio >= (ratio + 1) * (ratio + 1) * determinant;
}

ALWAYS_INLINE void list_if_sound(Work work, const struct ExtremaTask* task, int3 at, Quadratic fit,
                                 float3 offset) {
  const float response = fabs(fit.value + dot(fit.slope, offset) / 2);
  if (response * task->layers < task->contrast_threshold || lies_on_edge(fit, task->edge_threshold))
    return;
  const float scale = ldexp(1.0f, task->number);
  const Keypoint extremum = {
      .place = to_original(task->framing, (convert_float2(at.xy) + offset.xy) * scale),
      .size = task->sigma * exp2((at.z + offset.z) / task->layers) * scale * 2 *
              size_scale(task->framing),
      .response = response,
      .octave = (task->number & 255) | at.z << 8 | convert_int_rte((offset.z + 0.5f) * 255) << 16,
      .pixel = convert_float2(at.xy)};
  if (is_masked_out(work, task->at.mask, task->framing, extremum.place)) return;

  const int index = atomic_inc((global int*)locate(work, task->at.count));
  if (index >= task->capacity) return;
  const struct Octave octave = task->octave;
  const ulong place =
      octave.first_place + ((at.z - 1L) * octave.height + at.y) * octave.width + at.x;
  const uint strongest = as_uint(2.0f) - 1;
  ((global Keypoint*)locate(work, task->at.extrema))[index] = extremum;
  ((global ulong*)locate(work, task->at.keys))[index] =
      (ulong)sub_sat(strongest, as_uint(response)) << PLACE_BITS | place;
}

ALWAYS_INLINE void settle(Work work, const struct ExtremaTask* task, int3 at) {
  const int3 least = (int3)(kBorder, kBorder, 1);
  const int3 most =
      (int3)(task->octave.width - 1 - kBorder, task->octave.height - 1 - kBorder, task->layers);
#pragma unroll 1
  for (int move = 0; move < MOST_MOVES && all(at >= least & at <= most); ++move) {
    const Quadratic fit = fit_quadratic(spot_at(work, task, at));
    const float3 offset = vertex_of(fit);
    if (all(fabs(offset) < 0.5f)) return list_if_sound(work, task, at, fit, offset);
    if (!all(fabs(offset) < 0x1p29f)) return;
    at += convert_int3_rte(offset);
  }
}

// A run of a layer or a difference, and the same a pixel to either side.
typedef struct {
  float8 left, middle, right;
} Run;

ALWAYS_INLINE Run load_run(global const float* first) {
  const float8 middle = *(global const float8*)first;
  if (GROUP_SIZE == 1) return (Run){vload8(0, first - 1), middle, vload8(0, first + 1)};
  return (Run){(float8)(first[-1], middle.s012, middle.s3456), middle,
               (float8)(middle.s123, middle.s4567, first[8])};
}

// Each is one instruction, in the way that its family of devices wants it said.
float8 higher(float8 a, float8 b) { return GROUP_SIZE > 1 ? fmax(a, b) : a > b ? a : b; }
float8 lower(float8 a, float8 b) { return GROUP_SIZE > 1 ? fmin(a, b) : a < b ? a : b; }

// Bit 8 (layer - 1) + x is set for each pixel of the run that leads its own row in three
// differences.
ALWAYS_INLINE ulong sift_run(Spot spot, int layers, float least) {
  // With this among the neighbours, a pixel that leads them is also far enough from zero.
  const float8 bar = fmax(nextafter(least, INFINITY), FLT_MIN);
  Run layer = load_run(spot.layer);
  // Of the last difference. A pixel that does not lead that and the one before is zero.
  float8 last = 0, last_high = 0, last_low = 0;
  ulong found = 0;
  for (int index = 0; index < layers + 2; ++index) {
    const Run next = load_run(spot.layer + (index + 1) * spot.deeper);
    const Run run = {next.left - layer.left, next.middle - layer.middle, next.right - layer.right};
    const float8 high = higher(higher(run.left, run.right), higher(run.middle, bar)),
                 low = lower(lower(run.left, run.right), lower(run.middle, -bar));
    const int8 bits = (last >= high | last <= low) & (int8)(1, 2, 4, 8, 16, 32, 64, 128);
    const int4 folded = bits.lo | bits.hi;
    if (index >= 2) found |= (ulong)(folded.x | folded.y | folded.z | folded.w) << 8 * (index - 2);
    last = run.middle >= higher(high, last_high) | run.middle <= lower(low, last_low) ? run.middle
                                                                                      : (float8)(0);
    last_high = high, last_low = low;
    layer = next;
  }
  return found;
}

KERNEL sift_clear_extrema(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct ExtremaTask));
  if (own_index() == 0)
    *(global int*)locate(work, ((global const struct ExtremaTask*)work.task)->at.count) = 0;
}

KERNEL sift_find_extrema(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct ExtremaTask));
  const struct ExtremaTask task = *(global const struct ExtremaTask*)work.task;
  const int3 runs = own_runs(work, divide_up(task.octave.width - kBorder, kRunPixels));
  const int y = kBorder + runs.z;
  if (y >= task.octave.height - kBorder) return;
  for (int x = runs.x * kRunPixels; x < runs.y * kRunPixels; x += kRunPixels) {
    ulong rest =
        sift_run(spot_at(work, &task, (int3)(x, y, 0)), task.layers, task.least_difference);
    while (rest != 0) {
      const int bit = 63 - clz(rest);
      rest ^= 1UL << bit;
      const int3 at = (int3)(x + bit % 8, y, 1 + bit / 8);
      if (at.x >= kBorder && at.x < task.octave.width - kBorder &&
          leads_other_rows(spot_at(work, &task, at)))
        settle(work, &task, at);
    }
  }
}
