// Each pixel of the result is the image at some position: bilinear, or the nearest pixel with ties
// to even. A position that is not a number lies outside. On a GPU, neighbouring work-items take
// neighbouring pixels, so that a turned image is still read in few lines.

#define FARTHEST 0x1p21f
#define SLACK 1e-3f  // For the rounding of a position that should be on the edge.

ALWAYS_INLINE Real bounded(Real at) {
  return at > -FARTHEST ? (at < FARTHEST ? at : (Real)(FARTHEST)) : (Real)(-FARTHEST);
}

ALWAYS_INLINE Real nearest_to(Real at) { return (at + 0x1.8p23f) - 0x1.8p23f; }

ALWAYS_INLINE Real floor_of(Real at) {
  return nearest_to(at) > at ? nearest_to(at) - 1 : nearest_to(at);
}

// A pixel with no weight must not bring its NaN.
ALWAYS_INLINE Real blend(Real first, Real second, Real share) {
  return share == 0 ? first : first * (1 - share) + second * share;
}

ALWAYS_INLINE uint pair_at(global const uchar* first, int channels) {
  return channels == 1 ? as_ushort(vload2(0, first)) : first[0] | first[channels] << 8;
}

// For positions whose four pixels are all inside.
ALWAYS_INLINE Real sample_bytes(global const uchar* image, int pitch, int channels, Whole offset,
                                Real across, Real down) {
  int offsets[LANES], quads[LANES];
  store_lanes(offset, offsets);
#pragma unroll
  for (int i = 0; i < LANES; ++i) {
    global const uchar *top = image + offsets[i], *bottom = top + pitch;
    quads[i] = pair_at(top, channels) | pair_at(bottom, channels) << 16;
  }
  const Whole quad = load_lanes(quads);
  const Real a = to_real(quad & 255), b = to_real(quad >> 8 & 255), c = to_real(quad >> 16 & 255),
             d = to_real(quad >> 24 & 255);
  const Real top = a + (b - a) * across;
  return top + (c + (d - c) * across - top) * down;
}

ALWAYS_INLINE Real sample_any(Work work, global const struct WarpTask* task, int channel,
                              Whole column, Whole row, Real across, Real down) {
  int columns[LANES], rows[LANES];
  float corners[4][LANES];
  store_lanes(column, columns);
  store_lanes(row, rows);
  const struct RowFormat format = task->image;
  for (int i = 0; i < LANES; ++i) {
#pragma unroll
    for (int corner = 0; corner < 4; ++corner) {
      const int x = inside_for(columns[i] + corner % 2, task->width, task->border),
                y = inside_for(rows[i] + corner / 2, task->height, task->border);
      corners[corner][i] = min(x, y) < 0 ? task->border_values[channel]
                                         : load_element(row_of(work, task->at.image, format, y),
                                                        x * task->channels + channel);
    }
  }
  return blend(blend(load_lanes(corners[0]), load_lanes(corners[1]), across),
               blend(load_lanes(corners[2]), load_lanes(corners[3]), across), down);
}

// Makes the result's pixels from (left, top), given their positions in the image.
ALWAYS_INLINE void resample(Work work, const struct WarpTask* task, int left, int top, Real x,
                            Real y) {
  x = bounded(x), y = bounded(y);
  if (task->is_nearest) x = nearest_to(x), y = nearest_to(y);
  const Real across = x - floor_of(x), down = y - floor_of(y);
  const Whole column = to_whole(floor_of(x)), row = to_whole(floor_of(y));
  if (task->at.coverage) {
    const Whole is_covered =
        x >= -SLACK & x <= task->width - 1 + SLACK & y >= -SLACK & y <= task->height - 1 + SLACK;
    store_byte_lanes(is_covered ? (Whole)(255) : (Whole)(0),
                     row_of(work, task->at.coverage, task->coverage, top).bytes + left);
  }
  const Row result = row_of(work, task->at.result, task->result, top);
  const int channels = task->channels, pitch = task->image.pitch;
  global const uchar* image = locate(work, task->at.image);
  const bool is_plain = result.type == kUint8 && all_lanes(column >= 0 & column < task->width - 1 &
                                                           row >= 0 & row < task->height - 1);
  if (is_plain && channels == 1) {
    store_byte_lanes(
        to_whole(nearest_to(sample_bytes(image, pitch, 1, row * pitch + column, across, down))),
        result.bytes + left);
    return;
  }
  const bool is_beyond =
      task->border == kBorderConstant &&
      all_lanes(column < -1 | column >= task->width | row < -1 | row >= task->height);
  for (int channel = 0; channel < channels; ++channel) {
    float values[LANES];
    if (is_plain) {
      int bytes[LANES];
      store_lanes(to_whole(nearest_to(sample_bytes(image + channel, pitch, channels,
                                                   row * pitch + column * channels, across, down))),
                  bytes);
      for (int i = 0; i < min(LANES, task->result_width - left); ++i)
        result.bytes[(left + i) * channels + channel] = bytes[i];
      continue;
    }
    global const struct WarpTask* stored = work.task;  // An index would put a copy in memory.
    store_lanes(is_beyond ? (Real)(stored->border_values[channel])
                          : sample_any(work, stored, channel, column, row, across, down),
                values);
    for (int i = 0; i < min(LANES, task->result_width - left); ++i)
      store_element(result, (left + i) * channels + channel, values[i]);
  }
}

// A matrix keeps a block convex if the horizon does not cross it, so its corners decide.
ALWAYS_INLINE bool maps_inside(const struct WarpTask* task, float3 a, float3 b, float3 c,
                               Share share) {
  const float left = share.left * LANES, right = share.right * LANES - 1;
  const float4 x = (float4)(left, right, left, right),
               y = convert_float2((int2)(share.top, share.bottom - 1)).xxyy;
  const float4 w = c.x * x + c.y * y + c.z, u = (a.x * x + a.y * y + a.z) * w,
               v = (b.x * x + b.y * y + b.z) * w, square = w * w;
  const int4 is_inside = w * w.x > 0 & u > square & u < square * (task->width - 2) & v > square &
                         v < square * (task->height - 2);
  return (is_inside.x & is_inside.y & is_inside.z & is_inside.w) != 0;
}

// A GPU's exact division has a branch, across which it overlaps no loads.
ALWAYS_INLINE Real reciprocal(Real value) {
  if (LANES > 1) return 1 / value;
  const Real rough = native_recip(value);
  return fma(fma(-value, rough, (Real)(1)), rough, rough);
}

// Most blocks of a grey image need none of resample()'s checks.
ALWAYS_INLINE void warp_inner_bytes(global const uchar* restrict image,
                                    global uchar* restrict result, const struct WarpTask* task,
                                    float3 a, float3 b, float3 c, Share share) {
  const int pitch = task->image.pitch;
  // Rounding must not lead outside the image, however wild the matrix.
  const Whole last = (task->height - 2) * pitch + task->width - 2;
#pragma unroll 4
  for (int top = share.top; top < share.bottom; ++top) {
    for (int left = share.left * LANES; left < share.right * LANES; left += LANES) {
      const Real at = to_real(left + LANE_INDICES),
                 scale = reciprocal(c.x * at + (c.y * top + c.z));
      const Real x = (a.x * at + (a.y * top + a.z)) * scale,
                 y = (b.x * at + (b.y * top + b.z)) * scale;
      const Whole column = to_whole(x), row = to_whole(y), offset = row * pitch + column;
      const Real value = sample_bytes(image, pitch, 1, offset < 0 | offset > last ? last : offset,
                                      x - to_real(column), y - to_real(row));
      store_byte_lanes(to_whole(nearest_to(value)), result + top * task->result.pitch + left);
    }
  }
}

// Blocks near the edge are the slowest, so a GPU takes the result from both ends, and does not
// finish with them.
int item_from_ends(Work work, const struct WarpTask* task) {
  if (GROUP_SIZE == 1) return work.group;
  const int last = divide_up(tiles_in(task->grid, task->tile), GROUP_SIZE) - 1;
  work.group = work.group % 2 == 0 ? work.group / 2 : last - work.group / 2;
  return item_in_task(work);
}

KERNEL warp_by_matrix(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct WarpTask));
  const struct WarpTask task = *(global const struct WarpTask*)work.task;
  global const float4* rows = locate(work, task.at.map);
  float3 a = rows[0].xyz, b = rows[1].xyz, c = task.is_affine ? (float3)(0, 0, 1) : rows[2].xyz;
  if (!task.is_inverse) {  // The adjugate will do, since its scale divides out.
    const float3 first = cross(b, c), second = cross(c, a), third = cross(a, b);
    a = (float3)(first.x, second.x, third.x), b = (float3)(first.y, second.y, third.y),
    c = (float3)(first.z, second.z, third.z);
  }
  const Share share = share_of(task.grid, task.tile, item_from_ends(work, &task));
  if (task.image.type == kUint8 && task.channels == 1 && !task.is_nearest &&
      maps_inside(&task, a, b, c, share)) {
    warp_inner_bytes(locate(work, task.at.image), locate(work, task.at.result), &task, a, b, c,
                     share);
    for (int top = share.top; task.at.coverage && top < share.bottom; ++top) {
      for (int left = share.left * LANES; left < share.right * LANES; left += LANES)
        store_byte_lanes(255, row_of(work, task.at.coverage, task.coverage, top).bytes + left);
    }
    return;
  }
  for (int top = share.top; top < share.bottom; ++top) {
    for (int left = share.left * LANES; left < share.right * LANES; left += LANES) {
      const Real x = to_real(left + LANE_INDICES), scale = 1 / (c.x * x + (c.y * top + c.z));
      resample(work, &task, left, top, (a.x * x + (a.y * top + a.z)) * scale,
               (b.x * x + (b.y * top + b.z)) * scale);
    }
  }
}

KERNEL warp_by_map(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct WarpTask));
  const struct WarpTask task = *(global const struct WarpTask*)work.task;
  const bool has_planes = task.at.other_map && task.other_map.type == kFloat32;
  const Share share = share_of(task.grid, task.tile, item_in_task(work));
  for (int top = share.top; top < share.bottom; ++top) {
    const Row map = row_of(work, task.at.map, task.map, top),
              other = row_of(work, task.at.other_map, task.other_map, top);
    for (int left = share.left * LANES; left < share.right * LANES; left += LANES) {
      float x[LANES], y[LANES];
#pragma unroll
      for (int i = 0; i < LANES; ++i) {
        const int at = left + i, fractions = task.at.other_map && !has_planes
                                                 ? ((global const ushort*)other.bytes)[at]
                                                 : 0;
        x[i] = load_element(map, has_planes ? at : 2 * at) + (fractions & 31) / 32.0f;
        y[i] = (has_planes ? load_element(other, at) : load_element(map, 2 * at + 1)) +
               (fractions >> 5 & 31) / 32.0f;
      }
      resample(work, &task, left, top, load_lanes(x), load_lanes(y));
    }
  }
}
