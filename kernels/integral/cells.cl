// Summaries of the blocks of a float image. A table would not do for its rectangles: the difference
// of two entries has the rounding error, and the NaNs, of everything above and left of it.
//
// A cell of level (i, j) is 4^i pixels wide and 4^j high, and starts at a multiple of its size.
// Small cells are read from the image. Levels with i + j >= kFirstStoredLevel are stored as
// [row][column][channel], and have only the cells that lie wholly inside the image.
//
// One work-item makes `run` elements of one row of a level.

#define STORED_CELLS (-1)  // In place of a type of pixel.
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
double origin_at(const Plane* plane, long index) {
  const double pixel = pixel_at(plane->image, plane->picture.type, index);
  return fabs(pixel) <= DBL_MAX ? pixel : 0;
}

Moments pixel_moments(double origin, const Plane* plane, long index) {
  const double offset = pixel_at(plane->image, plane->picture.type, index) - origin;
  return (Moments)(offset, square(offset));
}

// The elements from one pixel to the next, in a cell of level (1, 0) or (0, 1).
long line_step(const Plane* plane, int2 level) {
  return level.x > 0 ? plane->picture.channels : plane->picture.pitch;
}

// The distances from `origin` of such a cell's pixels.
ALWAYS_INLINE double4 line_offsets(double origin, const Plane* plane, long index, long step) {
  return four_pixels_at(plane->image, plane->picture.type, index, step) - origin;
}

Moments total_of(double4 offsets, double4 squares) {
  const double4 pairs = (double4)(offsets.lo + offsets.hi, squares.lo + squares.hi);
  return pairs.even + pairs.odd;
}

// The first of a row of stored cells, for the plane's channel. `cells` is their level.
global Cell* cell_row(global Cell* cells, const Plane* plane, int2 level, int y) {
  const int row = cells_before(y, level.y) * cells_before(plane->picture.width, level.x);
  return cells + row * plane->picture.channels + plane->channel;
}

Moments cell_moments(double origin, global const Cell* cell, int2 level) {
  const double shift = cell->origin - origin;
  const double offsets = cell->offsets + cell_side(level.x + level.y) * shift;
  return (Moments)(offsets, cell->squares + shift * (cell->offsets + offsets));
}

void store_cell(global Cell* cell, double origin, Moments moments) {
  cell->origin = origin;
  cell->offsets = moments.x;
  cell->squares = moments.y;
}

// From four lines of pixels, which start `gap` elements apart.
ALWAYS_INLINE void join_lines(global Cell* cell, const Plane* plane, long index, long gap,
                              long step) {
  const double origin = origin_at(plane, index);
  double4 offsets = 0, squares = 0;
#pragma unroll
  for (int i = 0; i < CELL_SIDE; ++i) {
    const double4 line = line_offsets(origin, plane, index + i * gap, step);
    offsets += line;
    squares += line * line;
  }
  store_cell(cell, origin, total_of(offsets, squares));
}

// From four cells of `level`, which lie `gap` apart.
ALWAYS_INLINE void join_cells(global Cell* cell, global const Cell* children, long gap,
                              int2 level) {
  const double origin = children->origin;
  Moments moments = 0;
#pragma unroll
  for (int i = 0; i < CELL_SIDE; ++i) moments += cell_moments(origin, children + i * gap, level);
  store_cell(cell, origin, moments);
}

// Makes the cells of a row from `first` up to `end`. `type` is the image's, or STORED_CELLS.
ALWAYS_INLINE void make_cells(Work work, const struct CellTask* task, int row, int first, int end,
                              int type) {
  const int2 level = (int2)(task->level_x, task->level_y);
  const int2 child_level = (int2)(task->child_level_x, task->child_level_y);
  const int channels = task->image.channels, y = row * cell_side(level.y);
  Plane plane = {locate(work, task->at.image), task->image, 0};
  plane.picture.type = type;
  global Cell* cells = cell_row(locate(work, task->at.cells), &plane, level, y);
  global const Cell* children = cell_row(locate(work, task->at.children), &plane, child_level, y);

  // These count the children's elements if they are stored, and otherwise the image's.
  const int2 unit = type == STORED_CELLS ? child_level : (int2)(0);
  const int width = cell_side(level.x - unit.x) * channels;
  const long pitch =
      type == STORED_CELLS ? cells_before(task->image.width, unit.x) * channels : task->image.pitch;
  const long gap =
      level.y > child_level.y ? cell_side(child_level.y - unit.y) * pitch : width / CELL_SIDE;
  const long step = line_step(&plane, child_level);
  int channel = first % channels;
  long at = (long)(first / channels) * width + channel;
  for (int element = first; element < end; ++element, ++at) {
    if (type == STORED_CELLS) {
      join_cells(cells + element, children + at, gap, child_level);
    } else if (step == 1) {
      join_lines(cells + element, &plane, y * pitch + at, gap, 1);
    } else {
      join_lines(cells + element, &plane, y * pitch + at, gap, step);
    }
    if (++channel == channels) {
      channel = 0;
      at += width - channels;
    }
  }
}

KERNEL integral_cells(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct CellTask));
  const struct CellTask task = *(global const struct CellTask*)work.task;
  const int elements = cells_before(task.image.width, task.level_x) * task.image.channels;
  const int runs = divide_up(elements, task.run);
  const int row = item_in_task(work) / runs, first = item_in_task(work) % runs * task.run;
  if (row >= cells_before(task.image.height, task.level_y)) return;
  const int end = min(first + task.run, elements);
  // Each source gets a loop of its own, whose loads are then all in flight at once.
  if (task.at.children != 0) {
    make_cells(work, &task, row, first, end, STORED_CELLS);
  } else if (task.image.type == kPixelFloat32) {
    make_cells(work, &task, row, first, end, kPixelFloat32);
  } else {
    make_cells(work, &task, row, first, end, kPixelFloat64);
  }
}
