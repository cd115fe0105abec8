// Correlation of a uint8 image with a pattern, pixel by pixel, for GPUs. It is exact.
//
// A group makes a tile of 128 columns, and a work-item four neighbouring sums in each of OWN_ROWS
// rows. The pattern is taken one channel and one piece at a time. It is held four times, moved
// right by 0 to 3 bytes, so that one aligned word of the image serves all four sums.
//
// Values: OWN_ROWS, PIECE_WIDTH (a multiple of 4), PIECE_HEIGHT (at most 64).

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

// Zeros outside the columns from `left` to `right` - 1.
uint piece_word(Picture pattern, int x, int y, int channel, int left, int right) {
  if (x < left || x >= right) return 0;
  return word_at(pattern, x, y, channel) & 0xFFFFFFFFu >> 8 * max(x + 4 - right, 0);
}

// `size` counts words across.
void load_piece(local Weights* piece, Picture pattern, int2 corner, int2 size, int channel) {
  const int right = min(corner.x + PIECE_WIDTH, pattern.layout.width);
  for (int index = own_index(); index < size.x * size.y; index += GROUP_SIZE) {
    const int x = corner.x + index % size.x * 4, y = corner.y + index / size.x;
    const uint before = piece_word(pattern, x - 4, y, channel, corner.x, right);
    const uint word = piece_word(pattern, x, y, channel, corner.x, right);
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

// Adds the products with one column of a piece's words, whose rows are `pitch` apart.
void add_column(uint4* totals, local const uint* tile, local const Weights* piece, int pitch,
                int rows) {
  ByteSum sums[OWN_ROWS][4] = {{0}};
  FourBytes window[OWN_ROWS];
#pragma unroll
  for (int row = 1; row < OWN_ROWS; ++row)
    window[row] = four_bytes_of(tile[(row - 1) * HELD_WORDS]);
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
#pragma unroll
  for (int row = 0; row < OWN_ROWS; ++row) {
    totals[row] += (uint4)(sums[row][0], sums[row][1], sums[row][2], sums[row][3]);
  }
}

// A piece's sums fit 32 bits.
void add_piece(long4* totals, local const uint* tile, local const Weights* piece, int2 size) {
  tile += own_row() * OWN_ROWS * HELD_WORDS + own_column();
  uint4 sums[OWN_ROWS] = {0};
  for (int word = 0; word < size.x; ++word) {
    add_column(sums, tile + word, piece + word, size.x, size.y);
  }
#pragma unroll
  for (int row = 0; row < OWN_ROWS; ++row) totals[row] += convert_long4(sums[row]);
}

// The plane has room for whole tiles.
KERNEL template_direct(global uchar* workspace, global uchar* resident, uint4 launch) {
  local uint tile[HELD_ROWS * HELD_WORDS];
  local Weights piece[PIECE_HEIGHT * PIECE_WORDS];
  const Work work = find_work(workspace, resident, launch, sizeof(struct DirectTask));
  const struct DirectTask task = *(global const struct DirectTask*)work.task;
  const Picture image = picture_at(work, task.at.image, task.image);
  const Picture pattern = picture_at(work, task.at.pattern, task.pattern);
  const int tiles_across = task.products_pitch / TILE_WIDTH;
  const int2 corner =
      (int2)(work.group % tiles_across * TILE_WIDTH, work.group / tiles_across * TILE_HEIGHT);
  const int across = divide_up(task.pattern.width, PIECE_WIDTH);
  const int pieces = across * divide_up(task.pattern.height, PIECE_HEIGHT);

  long4 totals[OWN_ROWS] = {0};
  for (int index = 0; index < pieces * task.pattern.channels; ++index) {
    const int channel = index / pieces;
    const int2 offset =
        (int2)(index % across * PIECE_WIDTH, index % pieces / across * PIECE_HEIGHT);
    const int2 size = (int2)(divide_up(min(task.pattern.width - offset.x, PIECE_WIDTH) + 3, 4),
                             min(task.pattern.height - offset.y, PIECE_HEIGHT));
    load_piece(piece, pattern, offset, size, channel);
    load_tile(tile, image, corner + offset, TILE_HEIGHT + size.y - 1, channel);
    barrier(CLK_LOCAL_MEM_FENCE);
    add_piece(totals, tile, piece, size);
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  global long4* products = locate(work, task.at.products);
#pragma unroll
  for (int row = 0; row < OWN_ROWS; ++row) {
    const size_t y = corner.y + own_row() * OWN_ROWS + row;
    products[(y * task.products_pitch + corner.x) / 4 + own_column()] = totals[row];
  }
}
