// Summaries of the blocks of a float image. A table would not do for its rectangles: the difference
// of two entries has the rounding error, and the NaNs, of everything above and left of it.
//
// A cell of level (i, j) is 4^i pixels wide and 4^j high, and starts at a multiple of its size.
// Small cells are read from the image. Levels with i + j >= kFirstStoredLevel are stored as
// [row][column][channel], and have only the cells that lie wholly inside the image.
//
// One work-item makes `run` elements of one row of a level.

#define CELL_SIDE (1 << kCellSideLog2)

// The sum of some pixels' distances from an origin, and the sum of their squares.
typedef double2 Moments;

// The origin is the first pixel, so the moments are of the size of the pixels' spread, however
// large the pixels are.
typedef struct {
  double origin, offsets, squares;
} Cell;

// One channel of an image.
typedef struct {
  global const void* image;
  struct Picture picture;
  int channel;
} Plane;

int cell_side(int level) { return 1 << (kCellSideLog2 * level); }

// How many whole cells lie before a position.
int cells_before(int position, int level) { return position >> (kCellSideLog2 * level); }

long pixel_index(const Plane* plane, int2 at) {
  return (long)at.y * plane->picture.pitch + at.x * plane->picture.channels + plane->channel;
}

// An infinite origin would turn an infinite sum into NaN.
double origin_at(const Plane* plane, int2 at) {
  const double pixel = pixel_at(plane->image, plane->picture.type, pixel_index(plane, at));
  return fabs(pixel) <= DBL_MAX ? pixel : 0;
}

Moments pixel_moments(double origin, const Plane* plane, long index) {
  const double offset = pixel_at(plane->image, plane->picture.type, index) - origin;
  return (Moments)(offset, square(offset));
}

// Of a cell of level (1, 0) or (0, 1).
Moments line_moments(double origin, const Plane* plane, int2 level, int2 at) {
  const long first = pixel_index(plane, at);
  const long step = level.x > 0 ? plane->picture.channels : plane->picture.pitch;
  Moments moments = 0;
#pragma unroll
  for (int i = 0; i < CELL_SIDE; ++i) moments += pixel_moments(origin, plane, first + i * step);
  return moments;
}

// The stored cell that starts at a pixel. `cells` is its level.
global Cell* cell_at(global Cell* cells, const Plane* plane, int2 level, int2 at) {
  const int row = cells_before(at.y, level.y) * cells_before(plane->picture.width, level.x);
  return cells + (row + cells_before(at.x, level.x)) * plane->picture.channels + plane->channel;
}

Moments cell_moments(double origin, global const Cell* cell, int2 level) {
  const double shift = cell->origin - origin;
  const double offsets = cell->offsets + cell_side(level.x + level.y) * shift;
  return (Moments)(offsets, cell->squares + shift * (cell->offsets + offsets));
}

// Makes the cell that starts at a pixel from those of `child_level`, which are stored if there are
// any.
__attribute__((always_inline)) void make_cell(global Cell* cell, const Plane* plane, int2 level,
                                              int2 at, global Cell* children, int2 child_level) {
  const int2 step =
      (level - child_level) * (int2)(cell_side(child_level.x), cell_side(child_level.y));
  double origin;
  Moments moments = 0;
  if (children == 0) {
    origin = origin_at(plane, at);
#pragma unroll
    for (int i = 0; i < CELL_SIDE; ++i)
      moments += line_moments(origin, plane, child_level, at + i * step);
  } else {
    origin = cell_at(children, plane, child_level, at)->origin;
#pragma unroll
    for (int i = 0; i < CELL_SIDE; ++i) {
      moments +=
          cell_moments(origin, cell_at(children, plane, child_level, at + i * step), child_level);
    }
  }
  cell->origin = origin;
  cell->offsets = moments.x;
  cell->squares = moments.y;
}

KERNEL integral_cells(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct CellTask));
  const struct CellTask task = *(global const struct CellTask*)work.task;
  const int2 level = (int2)(task.level_x, task.level_y);
  const int2 child_level = (int2)(task.child_level_x, task.child_level_y);
  const int elements = cells_before(task.image.width, level.x) * task.image.channels;
  const int runs = divide_up(elements, task.run);
  const int row = item_in_task(work) / runs, first = item_in_task(work) % runs * task.run;
  if (row >= cells_before(task.image.height, level.y)) return;

  global Cell* cells = (global Cell*)locate(work, task.at.cells) + row * elements;
  global Cell* children = task.at.children != 0 ? locate(work, task.at.children) : 0;
  Plane plane = {locate(work, task.at.image), task.image, first % task.image.channels};
  int2 at = (int2)(first / task.image.channels * cell_side(level.x), row * cell_side(level.y));
  // Each type gets a loop of its own, whose loads are then all in flight at once.
#pragma unroll
  for (int type = FIRST_PIXEL_TYPE; type <= LAST_PIXEL_TYPE; ++type) {
    if (type != task.image.type) continue;
    plane.picture.type = type;
    for (int element = first; element < min(first + task.run, elements); ++element) {
      make_cell(cells + element, &plane, level, at, children, child_level);
      if (++plane.channel == task.image.channels) {
        plane.channel = 0;
        at.x += cell_side(level.x);
      }
    }
  }
}
