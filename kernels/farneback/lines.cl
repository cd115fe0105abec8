// A line of terms for a window to slide along: down a column of the layer, with a replicated
// border, or across a row of the work-group's tile. `in_tile` is a constant at each use, so the
// choice costs nothing.
//
// Values: RUN.

// Work-items next to each other take different rows, which this pitch puts in different banks.
#define PITCH (GROUP_SIZE + 1)
#define TILE_PLANE (RUN * PITCH)

typedef struct {
  bool in_tile;
  local const float* tile_start;
  Planes layer;
  int2 size, layer_start;
} Line;

Quint value_at(Line line, int index) {
  if (!line.in_tile) {
    const int y = replicate(line.layer_start.y + index, line.size.y);
    return load_quint(line.layer, y * line.size.x + line.layer_start.x);
  }
  Quint value;
#pragma unroll
  for (int i = 0; i < 5; ++i) value.at[i] = line.tile_start[i * TILE_PLANE + index];
  return value;
}
