// Sharing rectangles and lists among work-items and groups.

// A group covers a rectangle in blocks of this size.
#define GROUP_WIDTH (GROUP_SIZE < 32 ? GROUP_SIZE : 32)
#define GROUP_HEIGHT (GROUP_SIZE / GROUP_WIDTH)

int own_column(void) { return own_index() % GROUP_WIDTH; }
int own_row(void) { return own_index() / GROUP_WIDTH; }

// The first of `count` things that falls to a worker, and the end of its share.
int2 share_of(int count, int worker, int workers) {
  return (int2)((long)count * worker / workers, (long)count * (worker + 1) / workers);
}
