// Correlation of a uint8 image with a pattern, pixel by pixel, for GPUs. It is exact. Each side is
// one of the factors in tasks.inc, with a mask of ones and zeros, and no pivot. A squared value is
// taken as two digits of a byte each.
//
// A group makes a tile of 128 columns, and a work-item four neighbouring sums in each of OWN_ROWS
// rows. The pattern is taken one channel and one piece at a time. It is held four times, moved
// right by 0 to 3 bytes, so that one aligned word of the image serves all four sums.
//
// Values: OWN_ROWS, PIECE_WIDTH (a multiple of 4), PIECE_HEIGHT, and SUM_WORDS, the columns of a
// piece's words whose products one ByteSum holds.

#define TILE_WIDTH (4 * GROUP_WIDTH)
#define TILE_HEIGHT (OWN_ROWS * GROUP_HEIGHT)
#define PIECE_WORDS (PIECE_WIDTH / 4 + 1)
#define HELD_WORDS (GROUP_WIDTH + PIECE_WORDS)
#define HELD_ROWS (TILE_HEIGHT + PIECE_HEIGHT)

// A word of the pattern, moved right by 0 to 3 bytes.
typedef struct __attribute__((aligned(16))) {
  FourBytes moved[4];
} Weights;

// Four pixels of one channel from x on, where x is a multiple of 4. Those past the row hold
// anything.
uint word_at(Picture picture, int x, int y, int channel) {
  global const uchar* at =
      (global const uchar*)picture.start + index_of(picture.layout, x, y, channel);
  const int step = picture.layout.channels;
  if (step == 1) return *(global const uint*)at;
  return as_uint((uchar4)(at[0], at[step], at[2 * step], at[3 * step]));
}

// The pattern's factor, with zeros outside the columns from `left` to `right` - 1.
uint piece_word(Work work, const struct DirectTask* task, int x, int y, int channel, int left,
                int right) {
  if (x < left || x >= right) return 0;
  uint word = task->pattern_factor == kFactorWeightedValue
                  ? word_at(picture_at(work, task->at.pattern, task->pattern), x, y, channel)
                  : 0x01010101u;
  if (task->mask.channels > 0) {
    const Picture mask = picture_at(work, task->at.mask, task->mask);
    const uint weights = word_at(mask, x, y, min(channel, task->mask.channels - 1));
    word &= as_uint(as_uchar4(weights) != (uchar4)0);
  }
  return word & 0xFFFFFFFFu >> 8 * max(x + 4 - right, 0);
}

// `size` counts words across.
void load_piece(local Weights* piece, Work work, const struct DirectTask* task, int2 corner,
                int2 size, int channel) {
  const int right = min(corner.x + PIECE_WIDTH, task->pattern.width);
  for (int index = own_index(); index < size.x * size.y; index += GROUP_SIZE) {
    const int x = corner.x + index % size.x * 4, y = corner.y + index / size.x;
    const uint before = piece_word(work, task, x - 4, y, channel, corner.x, right);
    const uint word = piece_word(work, task, x, y, channel, corner.x, right);
    const Weights weights = {{four_bytes_of(word), four_bytes_of(word << 8 | before >> 24),
                              four_bytes_of(word << 16 | before >> 16),
                              four_bytes_of(word << 24 | before >> 8)}};
    piece[index] = weights;
  }
}

void load_tile(local uint* tile, Picture image, int2 corner, int rows, int channel) {
#pragma unroll 4
  for (int index = own_index(); index < rows * HELD_WORDS; index += GROUP_SIZE) {
    const int x = corner.x + index % HELD_WORDS * 4, y = corner.y + index / HELD_WORDS;
    tile[index] =
        x < image.layout.width && y < image.layout.height ? word_at(image, x, y, channel) : 0;
  }
}

// Replaces each pixel that the work-item loaded by the byte of its square from bit `shift` on.
void square_tile(local uint* tile, int rows, int shift) {
  for (int index = own_index(); index < rows * HELD_WORDS; index += GROUP_SIZE) {
    const uint4 values = convert_uint4(as_uchar4(tile[index]));
    tile[index] = as_uint(convert_uchar4(values * values >> shift & 0xFFu));
  }
}

// Adds the products with one column of a piece's words, whose rows are `pitch` apart.
ALWAYS_INLINE void add_column(ByteSum sums[OWN_ROWS][4], local const uint* tile,
                              local const Weights* piece, int pitch, int rows) {
  FourBytes window[OWN_ROWS];
#pragma unroll
  for (int row = 1; row < OWN_ROWS; ++row) {
    window[row] = four_bytes_of(tile[(row - 1) * HELD_WORDS]);
  }
#pragma unroll 4
  for (int y = 0; y < rows; ++y) {
    const Weights weights = piece[y * pitch];
#pragma unroll
    for (int row = 1; row < OWN_ROWS; ++row) window[row - 1] = window[row];
    window[OWN_ROWS - 1] = four_bytes_of(tile[(y + OWN_ROWS - 1) * HELD_WORDS]);
#pragma unroll
    for (int row = 0; row < OWN_ROWS; ++row) {
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        sums[row][i] = add_four_products(sums[row][i], window[row], weights.moved[i]);
      }
    }
  }
}

void add_piece(long4* totals, local const uint* tile, local const Weights* piece, int2 size,
               int shift) {
  tile += own_row() * OWN_ROWS * HELD_WORDS + own_column();
  for (int first = 0; first < size.x; first += SUM_WORDS) {
    ByteSum sums[OWN_ROWS][4] = {{0}};
    for (int word = first; word < min(first + SUM_WORDS, size.x); ++word) {
      add_column(sums, tile + word, piece + word, size.x, size.y);
    }
#pragma unroll
    for (int row = 0; row < OWN_ROWS; ++row) {
      const uint4 whole = (uint4)(sums[row][0], sums[row][1], sums[row][2], sums[row][3]);
      totals[row] += convert_long4(whole) << shift;
    }
  }
}

// The plane has room for whole tiles across.
KERNEL template_direct(global uchar* workspace, global uchar* resident, uint4 launch) {
  local uint tile[HELD_ROWS * HELD_WORDS];
  local Weights piece[PIECE_HEIGHT * PIECE_WORDS];
  const Work work = find_work(workspace, resident, launch, sizeof(struct DirectTask));
  const struct DirectTask task = *(global const struct DirectTask*)work.task;
  const Picture image = picture_at(work, task.at.image, task.image);
  const int tiles_across = task.sums_pitch / TILE_WIDTH;
  const int2 corner =
      (int2)(work.group % tiles_across * TILE_WIDTH, work.group / tiles_across * TILE_HEIGHT);
  const int across = divide_up(task.pattern.width, PIECE_WIDTH);
  const int pieces = across * divide_up(task.pattern.height, PIECE_HEIGHT);
  const bool squares = task.image_factor == kFactorSquaredValue;
  const int passes = pieces * task.channels;  // For each digit.

  long4 totals[OWN_ROWS] = {0};
  for (int index = 0; index < (squares ? 2 : 1) * passes; ++index) {
    const int shift = index < passes ? 0 : 8;
    const int channel = task.first_channel + (index < passes ? index : index - passes) / pieces;
    const int2 offset =
        (int2)(index % across * PIECE_WIDTH, index % pieces / across * PIECE_HEIGHT);
    const int2 size = (int2)(divide_up(min(task.pattern.width - offset.x, PIECE_WIDTH) + 3, 4),
                             min(task.pattern.height - offset.y, PIECE_HEIGHT));
    load_piece(piece, work, &task, offset, size, channel);
    load_tile(tile, image, corner + offset, TILE_HEIGHT + size.y - 1, channel);
    if (squares) square_tile(tile, TILE_HEIGHT + size.y - 1, shift);
    barrier(CLK_LOCAL_MEM_FENCE);
    add_piece(totals, tile, piece, size, shift);
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  global long4* sums = locate(work, task.at.sums);
#pragma unroll
  for (int row = 0; row < OWN_ROWS; ++row) {
    const size_t y = corner.y + own_row() * OWN_ROWS + row;
    if (y < task.sums_rows) sums[(y * task.sums_pitch + corner.x) / 4 + own_column()] = totals[row];
  }
}
