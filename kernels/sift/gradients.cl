// What orientations and descriptors share: a keypoint's layer, and the gradients around it. Pixels
// on the layer's edge have none. Angles run anticlockwise, with y up.

// More than any gradient, since features/levels.cl clamps what overshoots.
#define STEEPEST 600.0f

typedef struct {
  global const float* pixels;
  int width, height, pitch;
  float2 place;
  float sigma;  // The keypoint's scale, in these pixels.
} Layer;

// A keypoint whose octave is negative takes the layer that suits its size.
ALWAYS_INLINE Layer layer_of(Work work, const struct KeypointsTask* task, Keypoint keypoint) {
  const float sigma = keypoint.size / size_scale(task->framing) / 2;
  const int packed = keypoint.octave;
  const int steps = convert_int_sat_rte(log2(sigma / task->sigma) * task->layers);
  const int wanted = packed >= 0 ? (char)packed : (int)floor((steps - 0.5f) / task->layers);
  const int index = clamp(wanted - task->first_number, 0, task->octaves - 1),
            number = task->first_number + index;
  const int level = clamp(packed >= 0 ? packed >> 8 & 255 : sub_sat(steps, number * task->layers),
                          0, task->layers + 2);
  const struct Octave octave = ((global const struct Octave*)locate(work, task->at.octaves))[index];
  const float shrink = ldexp(1.0f, -number);
  const Layer layer = {(global const float*)locate(work, task->at.pyramid) + octave.offset +
                           level * octave.layer_size,
                       octave.width,
                       octave.height,
                       octave.pitch,
                       from_original(task->framing, keypoint.place) * shrink,
                       sigma * shrink};
  return layer;
}

// The first and the last offsets, within `radius` of `centre`, that have a gradient.
int2 offsets_within(int centre, int radius, int size) {
  return (int2)(max(-radius, 1 - centre), min(radius, size - 2 - centre));
}

typedef struct {
  Real length, degrees;
} Gradient;

ALWAYS_INLINE Gradient gradient_at(const Layer* layer, int x, int y) {
  global const float* pixel = layer->pixels + y * layer->pitch + x;
  const Real across = load_lanes(pixel + 1) - load_lanes(pixel - 1);
  const Real up = load_lanes(pixel - layer->pitch) - load_lanes(pixel + layer->pitch);
  const Gradient gradient = {native_sqrt(across * across + up * up), degrees_of(up, across)};
  return gradient;
}

// The whole group calls it.
ALWAYS_INLINE void clear_bins(local Bin* bins, int count) {
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = own_index(); i < count; i += GROUP_SIZE) bins[i] = (Bin){0};
  barrier(CLK_LOCAL_MEM_FENCE);
}
