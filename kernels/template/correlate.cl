// Correlation with a pattern by Fourier transforms: sum(x, y) = the sum over channels, u and v of
// image(x + u, y + v) * pattern(u, v), where each side is one of the factors in tasks.inc.
//
// The image is cut into overlapping tiles. The pattern is real, so two tiles share a transform as
// its real and imaginary parts. There are three launches: columns are transformed; rows are
// transformed, multiplied and transformed back; and columns are transformed back. A group is a
// worker, which takes a share of the lines, four at a time.
//
// Correlations of whole numbers are exact once rounded. With float64, and n = log2 of a tile's
// points, the error is under 15 n 2^-53 times the product of the factors' norms (Percival, Math.
// Comp. 72, 2003), which the planner's limits keep below a half.
//
// Outside the transforms, a work-item touches only every GROUP_SIZEth Complex of its group's line,
// so those steps need no barrier between them.
//
// Values: HELD_LENGTH, the positions that local memory holds, and IS_HELD, whether lines are there.

global Complex* column_line(global Complex* columns, struct Columns layout, int pair, int quad,
                            int channel) {
  const size_t line = ((size_t)pair * layout.quads + quad) * layout.channels + channel;
  return columns + line * layout.line_pitch * ENTRY_SIZE;
}

// A worker's share of `lines`, which has `length` positions for each.
global Complex* own_lines(Work work, Address lines, int length) {
  return (global Complex*)locate(work, lines) + (size_t)work.group * length * ENTRY_SIZE;
}

int2 pair_corner(struct FftGrid grid, int pair) {
  return (int2)(pair % grid.pairs_across * 2 * grid.step_x, pair / grid.pairs_across * grid.step_y);
}

// Where a Complex of four columns lies, given the top of the first.
int2 pixel_of(int2 corner, uint index) {
  return corner + (int2)(index % ENTRY_SIZE, index / ENTRY_SIZE);
}

// Zeros outside the source, and in place of values that are not finite.
ALWAYS_INLINE FloatLanes finite_values(Picture source, int2 at, int channel) {
  if (at.x >= source.layout.width || at.y >= source.layout.height) return 0;
  const FloatLanes values = values_at(source, at.x, at.y, channel);
  fetch(pixel_at(source, at.x, at.y), CACHE_LINE);
  return (at.x + LANE_INDICES < source.layout.width && fabs(values) <= FLT_MAX) ? values : 0;
}

// Returns the largest magnitude that the work-item met.
ALWAYS_INLINE float load_tiles(Work work, const struct ColumnsTask* task, LINE Complex* line,
                               int2 corner, int channel) {
  const Picture image = picture_at(work, task->at.source, task->source);
  FloatLanes largest = 0;
  for (int i = own_index(); i < task->grid.height * ENTRY_SIZE; i += GROUP_SIZE) {
    const int2 at = pixel_of(corner, i);
    const FloatLanes left = finite_values(image, at, channel);
    const FloatLanes right = finite_values(image, at + (int2)(task->grid.step_x, 0), channel);
    const FloatLanes larger = fabs(left) > fabs(right) ? fabs(left) : fabs(right);
    largest = larger > largest ? larger : largest;
    const Lanes re = widen(left), im = widen(right);
    line[i] =
        task->factor == kFactorSquaredValue ? complex_of(re * re, im * im) : complex_of(re, im);
  }
  return greatest(largest);
}

// Zeros outside the pattern.
ALWAYS_INLINE FloatLanes weights_at(Picture mask, struct Pixels pattern, int2 at, int channel) {
  if (mask.layout.channels == 0) {
    return at.x + LANE_INDICES < (at.y < pattern.height ? pattern.width : 0) ? (FloatLanes)1 : 0;
  }
  const FloatLanes values = finite_values(mask, at, min(channel, mask.layout.channels - 1));
  return mask.layout.is_float ? values : (values != 0 ? (FloatLanes)1 : 0);
}

ALWAYS_INLINE void load_pattern(Work work, const struct ColumnsTask* task, LINE Complex* line,
                                int2 corner, int channel) {
  const Picture pattern = picture_at(work, task->at.source, task->source);
  const Picture mask = picture_at(work, task->at.mask, task->mask);
  global const float* pivots = locate(work, task->at.pivots);
  const double pivot = task->at.pivots != 0 ? pivots[channel] : 0;
  for (int i = own_index(); i < task->grid.height * ENTRY_SIZE; i += GROUP_SIZE) {
    Lanes factor = widen(weights_at(mask, task->source, pixel_of(corner, i), channel));
    if (task->factor != kFactorWeight) factor *= factor;
    if (task->factor == kFactorWeightedValue) {
      factor *= widen(finite_values(pattern, pixel_of(corner, i), channel)) - pivot;
    }
    line[i] = complex_of(factor, 0);
  }
}

ALWAYS_INLINE void store_line(global Complex* target, LINE const Complex* line, int length) {
  for (int i = own_index(); i < length * ENTRY_SIZE; i += GROUP_SIZE) target[i] = line[i];
}

KERNEL template_columns(global uchar* workspace, global uchar* resident, uint4 launch) {
  local Complex held[HELD_LENGTH * ENTRY_SIZE];
  local int largest;  // The bits of a float.
  const Work work = find_work(workspace, resident, launch, sizeof(struct ColumnsTask));
  const struct ColumnsTask task = *(global const struct ColumnsTask*)work.task;
  const int channels = task.columns.channels, quads = task.columns.quads;
  const int2 share = share_of(task.grid.pairs * quads * channels, work.group, task.workers);
  for (int index = share.x; index < share.y; ++index) {
    const int channel = index % channels, quad = index / channels % quads;
    const int pair = index / channels / quads;
    const int2 corner = pair_corner(task.grid, pair) + (int2)(4 * quad, 0);
    global Complex* target =
        column_line(locate(work, task.at.columns), task.columns, pair, quad, channel);
    LINE Complex* line = choose_line(held, target);
    if (own_index() == 0) largest = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (task.factor >= kFactorWeightedValue) {
      load_pattern(work, &task, line, corner, channel);
    } else {
      const float own_largest = load_tiles(work, &task, line, corner, channel);
      if (task.at.largest != 0) atomic_max(&largest, as_int(own_largest));
    }
    transform(line, locate(work, task.at.roots), task.grid.height);
    if (IS_HELD) store_line(target, line, task.grid.height);
    if (task.at.largest != 0 && own_index() == 0) {
      atomic_max((global int*)locate(work, task.at.largest) + pair, largest);
    }
  }
}

// Four positions of four lines make a square.
#define SQUARE_SIZE (4 * ENTRY_SIZE)
#define SQUARES_AHEAD 8

// Fills a line from squares that are `step` apart, with their positions and their lines exchanged.
// Zeros follow the last.
ALWAYS_INLINE void load_squares(LINE Complex* line, int length, global const Complex* first,
                                size_t step, int squares) {
#pragma unroll 4
  for (uint i = own_index(); i < length * ENTRY_SIZE; i += GROUP_SIZE) {
    const uint square = i / SQUARE_SIZE, position = i / ENTRY_SIZE % 4;
    global const Complex* entry = first + square * step + i % ENTRY_SIZE * ENTRY_SIZE;
    global const double* at = (global const double*)(entry + position / LANES) + position % LANES;
    fetch(entry + position, SQUARES_AHEAD * step * sizeof(Complex));
    line[i] =
        square < squares ? complex_of(lanes_at(at, 8), lanes_at(at + LANES, 8)) : complex_of(0, 0);
  }
}

// From one quad of a channel's columns to the next.
size_t quad_step(struct Columns layout) {
  return (size_t)layout.channels * layout.line_pitch * ENTRY_SIZE;
}

// Four rows from `top` on.
ALWAYS_INLINE void load_rows(LINE Complex* line, int width, global Complex* columns,
                             struct Columns layout, int pair, int channel, int top) {
  load_squares(line, width, column_line(columns, layout, pair, 0, channel) + top * ENTRY_SIZE,
               quad_step(layout), layout.quads);
}

// It leaves the squares for template_sums to turn back into columns.
ALWAYS_INLINE void store_rows(LINE const Complex* line, int width, global Complex* columns,
                              struct Columns layout, int pair, int top) {
  global Complex* first = column_line(columns, layout, pair, 0, 0) + top * ENTRY_SIZE;
  for (uint i = own_index(); i < width * ENTRY_SIZE; i += GROUP_SIZE) {
    first[i / SQUARE_SIZE * quad_step(layout) + i % SQUARE_SIZE] = line[i];
  }
}

// The channels before the last add up in `total`, and the last leaves the sum in the line.
ALWAYS_INLINE void add_products(LINE Complex* line, global const Complex* pattern,
                                global Complex* total, int width, int channel, int channels) {
  for (int i = own_index(); i < width * ENTRY_SIZE; i += GROUP_SIZE) {
    Complex sum = times(line[i], pattern[i].re, -pattern[i].im);
    if (channel > 0) sum = plus(total[i], sum);
    if (channel < channels - 1) {
      total[i] = sum;
    } else {
      line[i] = sum;
    }
  }
}

// A worker keeps a line for each channel of the pattern, which serves for a run of pairs, and one
// for their total. The target may be the image's own columns.
KERNEL template_rows(global uchar* workspace, global uchar* resident, uint4 launch) {
  local Complex held[HELD_LENGTH * ENTRY_SIZE];
  const Work work = find_work(workspace, resident, launch, sizeof(struct RowsTask));
  const struct RowsTask task = *(global const struct RowsTask*)work.task;
  global const double2* roots = locate(work, task.at.roots);
  const int width = task.grid.width;
  LINE Complex* line = choose_line(held, own_lines(work, task.at.lines, width));
  global Complex* patterns = own_lines(work, task.at.patterns, task.channels * width);
  global Complex* total = own_lines(work, task.at.totals, width);

  const int2 share = share_of(task.grid.height / 4 * task.grid.pairs, work.group, task.workers);
  for (int index = share.x; index < share.y; ++index) {
    const int pair = index % task.grid.pairs, top = index / task.grid.pairs * 4;
    // The pattern's channels come first if they are stale. One loop compiles much sooner than two.
    const int stale_channels = pair == 0 || index == share.x ? task.channels : 0;
    for (int turn = -stale_channels; turn < task.channels; ++turn) {
      const bool is_pattern = turn < 0;
      const int channel = is_pattern ? turn + task.channels : turn;
      global Complex* pattern = patterns + channel * width * ENTRY_SIZE;
      load_rows(line, width, locate(work, is_pattern ? task.at.pattern : task.at.image),
                is_pattern ? task.pattern : task.image, is_pattern ? 0 : pair, channel, top);
      transform(line, roots, width);
      if (is_pattern) {
        store_line(pattern, line, width);
      } else {
        add_products(line, pattern, total, width, channel, task.channels);
      }
    }
    transform_back(line, roots, width);
    store_rows(line, task.grid.step_x, locate(work, task.at.target), task.target, pair, top);
  }
}

// Adding this leaves no room for a fraction, and is much quicker than rint() on a CPU.
#define ROUNDER 0x1.8p52

// The plane has room for whole tiles across.
KERNEL template_sums(global uchar* workspace, global uchar* resident, uint4 launch) {
  local Complex held[HELD_LENGTH * ENTRY_SIZE];
  const Work work = find_work(workspace, resident, launch, sizeof(struct SumsTask));
  const struct SumsTask task = *(global const struct SumsTask*)work.task;
  LINE Complex* line = choose_line(held, own_lines(work, task.at.lines, task.grid.height));
  global double* plane = locate(work, task.at.sums);
  const int quads = task.grid.step_x / 4;
  const double scale = 1.0 / (task.grid.width * task.grid.height);
  const double rounder = task.is_whole ? ROUNDER : 0;
  const int2 share = share_of(task.grid.pairs * quads, work.group, task.workers);
  for (int index = share.x; index < share.y; ++index) {
    const int quad = index % quads, pair = index / quads;
    load_squares(line, task.grid.height,
                 column_line(locate(work, task.at.columns), task.columns, pair, quad, 0),
                 SQUARE_SIZE, task.grid.height / 4);
    transform_back(line, locate(work, task.at.roots), task.grid.height);

    const int2 corner = pair_corner(task.grid, pair) + (int2)(4 * quad, 0);
    const int rows = min(task.grid.step_y, task.sums_rows - corner.y);
    for (int i = own_index(); i < rows * ENTRY_SIZE; i += GROUP_SIZE) {
      const int2 at = pixel_of(corner, i);
      global double* sums = plane + (size_t)at.y * task.sums_pitch + at.x;
      fetch(sums, CACHE_LINE);
      fetch(sums + task.grid.step_x, CACHE_LINE);
      *(global Lanes*)sums = (line[i].re * scale + rounder) - rounder;
      *(global Lanes*)(sums + task.grid.step_x) = (line[i].im * scale + rounder) - rounder;
    }
  }
}
