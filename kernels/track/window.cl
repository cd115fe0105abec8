// The sums that Lucas and Kanade's method needs over one point's window, which a group shares.
//
// A window lies at its top left corner, between pixels, and is read by bilinear interpolation. As
// in OpenCV, the weights are rounded to 14 bits, and levels and gradients to a 32nd of a level,
// which is their unit. A search that does not settle magnifies any other rounding into whole
// pixels.
//
// A window is cut into bands of LANES columns, and a work-item goes down one at a time. Every band
// is the same work-item's in each sum, so what one stores is only ever read by itself.

#define PARTS 8  // Of a group's sum.

typedef struct {
  global const uchar* pixels;  // At (0, 0).
  int2 size;
  int pitch;
} Image;

typedef struct {
  int2 size;
  int runs, bands;       // Across it, and in all.
  global float* stored;  // For each row of each band, LANES levels, then of gx, then of gy.
  local float2* table;   // GROUP_SIZE + PARTS places.
} Window;

ALWAYS_INLINE Window window_of(int2 size, global float* stored, local float2* table) {
  const int runs = divide_up(size.x, LANES);
  const Window window = {size, runs, runs * (GROUP_SIZE == 1 ? 1 : divide_up(size.y, kBandRows)),
                         stored, table};
  return window;
}

// The whole group calls it, and gets the totals.
ALWAYS_INLINE float2 sum_window(Window window, Real first, Real second) {
  const float2 own = (float2)(sum_lanes(first), sum_lanes(second));
  if (GROUP_SIZE == 1) return own;
  window.table[own_index()] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (own_index() < 2 * PARTS) {
    local float* floats = (local float*)window.table + own_index();
    float part = 0;
#pragma unroll
    for (int i = 0; i < GROUP_SIZE / PARTS; ++i) part += floats[2 * PARTS * i];
    floats[2 * GROUP_SIZE] = part;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  float2 total = 0;
#pragma unroll
  for (int i = 0; i < PARTS; ++i) total += window.table[GROUP_SIZE + i];
  return total;
}

ALWAYS_INLINE int band_rows(Window window) { return GROUP_SIZE == 1 ? window.size.y : kBandRows; }

// Its top left corner in the window. The quotient is half a step from any whole number.
ALWAYS_INLINE int2 band_at(Window window, int band) {
  const int down = GROUP_SIZE == 1 ? 0 : (int)((band + 0.5f) * (1.0f / window.runs));
  return (int2)((band - down * window.runs) * LANES, down * kBandRows);
}

// Neighbouring work-items' values lie together.
ALWAYS_INLINE global float* stored_at(Window window, int band, int y, int plane) {
  global float* bands = window.stored + 3 * LANES * band_rows(window) * (band - own_index());
  return bands + LANES * ((3 * y + plane) * GROUP_SIZE + own_index());
}

ALWAYS_INLINE global const uchar* pixel_at(Image image, int2 at) {
  return image.pixels + at.y * image.pitch + at.x;
}

// Whether a window here touches the image. Only then may it be read.
ALWAYS_INLINE bool touches(Window window, Image image, float2 corner) {
  return corner.x >= -window.size.x && corner.y >= -window.size.y && corner.x < image.size.x &&
         corner.y < image.size.y;
}

// Of the pixel at or before a place, and those right of it, below it, and both.
ALWAYS_INLINE float4 weights_at(float2 place) {
  const float2 share = place - floor(place), rest = 1 - share;
  const float3 weights =
      rint((float3)(rest.x * rest.y, share.x * rest.y, rest.x * share.y) * 0x1p14f) * 0x1p-14f;
  return (float4)(weights, 1 - weights.x - weights.y - weights.z);
}

// To a whole number. It is far quicker than rint() or floor() on some devices.
ALWAYS_INLINE Real nearest(Real value) { return value + 0x1.8p23f - 0x1.8p23f; }

// These two round halves upwards.
ALWAYS_INLINE Real gradient_between(float4 weights, Real a, Real b, Real c, Real d) {
  const Real sum = weights.w * d + (weights.z * c + (weights.y * b + weights.x * a));
  return sum - nearest(sum) == 0.5f ? sum + 0.5f : nearest(sum);
}

// The sum is exact, even with one more bit to break ties.
ALWAYS_INLINE Real level_between(float4 weights, Real a, Real b, Real c, Real d) {
  const float4 scaled = 32 * weights;
  return nearest(scaled.w * d + (scaled.z * c + (scaled.y * b + (scaled.x * a + 0x1p-10f))));
}

// Stores the window and its gradients, which are Scharr's, and zero outside the image. Returns the
// sums of gx gx, gx gy and gy gy.
ALWAYS_INLINE float3 store_window(Window window, Image image, float2 corner) {
  const float4 weights = weights_at(corner);
  Real xx = 0, xy = 0, yy = 0;
  for (int band = own_index(); band < window.bands; band += GROUP_SIZE) {
    const int2 start = band_at(window, band), first = convert_int2(floor(corner)) + start;
    // Each of these is for a column, and for the one right of it, in the last two rows.
    Real slopes[2][2] = {{0}}, blurs[2][2] = {{0}}, levels[2][2] = {{0}};
    Real dx[2][2] = {{0}}, dy[2][2] = {{0}};
#pragma unroll
    for (int y = -1; y < band_rows(window) + 2; ++y) {
      global const uchar* pixel = pixel_at(image, first + (int2)(0, y));
      const Real level =
          level_between(weights, levels[0][0], levels[0][1], levels[1][0], levels[1][1]);
#pragma unroll
      for (int i = 0; i < 2; ++i) {
        const Real left = load_byte_lanes(pixel + i - 1), own = load_byte_lanes(pixel + i),
                   right = load_byte_lanes(pixel + i + 1);
        const Real slope = right - left, blur = 3 * (left + right) + 10 * own;
        // The gradient is that of the row above.
        const Whole x = first.x + i + LANE_INDICES;
        const Real in_column = x >= 0 && x < image.size.x && start.x + LANE_INDICES < window.size.x
                                   ? (Real)(1)
                                   : (Real)(0);
        const Real inside = (uint)(first.y + y - 1) < image.size.y ? in_column : (Real)(0);
        dx[0][i] = dx[1][i], dx[1][i] = inside * (3 * (slopes[0][i] + slope) + 10 * slopes[1][i]);
        dy[0][i] = dy[1][i], dy[1][i] = inside * (blur - blurs[0][i]);
        slopes[0][i] = slopes[1][i], slopes[1][i] = slope;
        blurs[0][i] = blurs[1][i], blurs[1][i] = blur;
        levels[0][i] = levels[1][i], levels[1][i] = own;
      }
      if (y < 2) continue;
      const float4 own_weights =
          GROUP_SIZE == 1 || start.y + y - 2 < window.size.y ? weights : (float4)(0);
      const Real gx = gradient_between(own_weights, dx[0][0], dx[0][1], dx[1][0], dx[1][1]);
      const Real gy = gradient_between(own_weights, dy[0][0], dy[0][1], dy[1][0], dy[1][1]);
      xx += gx * gx, xy += gx * gy, yy += gy * gy;
      store_lanes(level, stored_at(window, band, y - 2, 0));
      store_lanes(gx, stored_at(window, band, y - 2, 1));
      store_lanes(gy, stored_at(window, band, y - 2, 2));
    }
  }
  const float2 upper = sum_window(window, xx, xy);
  return (float3)(upper, sum_window(window, yy, 0).x);
}

// Takes their means out of the stored gradients, so that a change of brightness moves nothing.
// Returns what that takes from store_window()'s sums. The whole group calls it.
ALWAYS_INLINE float3 centre_gradients(Window window) {
  Real x = 0, y = 0;
  for (int band = own_index(); band < window.bands; band += GROUP_SIZE) {
    for (int row = 0; row < band_rows(window); ++row) {
      x += load_lanes(stored_at(window, band, row, 1));
      y += load_lanes(stored_at(window, band, row, 2));
    }
  }
  const float2 sums = sum_window(window, x, y), means = sums / (window.size.x * window.size.y);
  for (int band = own_index(); band < window.bands; band += GROUP_SIZE) {
    const int2 start = band_at(window, band);
    const Real is_inside = start.x + LANE_INDICES < window.size.x ? (Real)(1) : (Real)(0);
    for (int row = 0; row < min(band_rows(window), window.size.y - start.y); ++row) {
      global float *gx = stored_at(window, band, row, 1), *gy = stored_at(window, band, row, 2);
      store_lanes(load_lanes(gx) - is_inside * means.x, gx);
      store_lanes(load_lanes(gy) - is_inside * means.y, gy);
    }
  }
  return sums.xxy * means.xyy;
}

// With d the stored window less the one here, the sums of d gx and d gy, or else that of |d| and 0.
ALWAYS_INLINE float2 compare_window(Window window, Image image, float2 corner, bool is_absolute) {
  const float4 weights = weights_at(corner);
  Real first = 0, second = 0;
  for (int band = own_index(); band < window.bands; band += GROUP_SIZE) {
    const int2 start = band_at(window, band);
    global const uchar* pixel = pixel_at(image, convert_int2(floor(corner)) + start);
    Real a = load_byte_lanes(pixel), b = load_byte_lanes(pixel + 1);
#pragma unroll
    for (int y = 0; y < band_rows(window); ++y) {
      pixel += image.pitch;
      const Real c = load_byte_lanes(pixel), d = load_byte_lanes(pixel + 1);
      const Real difference =
          load_lanes(stored_at(window, band, y, 0)) - level_between(weights, a, b, c, d);
      if (!is_absolute) {
        first += difference * load_lanes(stored_at(window, band, y, 1));
        second += difference * load_lanes(stored_at(window, band, y, 2));
      } else if (start.y + y < window.size.y) {
        first += start.x + LANE_INDICES < window.size.x ? fabs(difference) : (Real)(0);
      }
      a = c, b = d;
    }
  }
  return sum_window(window, first, second);
}
