// How a warp's 32 work-items divide a tile of kTileQueries queries by kTileBlocks blocks. It is the
// way that NVIDIA's matrix units do, with rows arranged so that each work-item sees all of one
// block and none of the others. So no work-item ever needs another's result.

#define WARP 32
#define OWN_QUERIES (kTileQueries / 8)

// Some packed rows. The last stands in for those past it.
typedef struct {
  global const uint4* restrict rows;
  global const uint* restrict weights;
  int last, vectors;
} Operand;

// The work-item has queries own_query(), own_query() + 8, and so on.
int own_query(void) { return get_local_id(0) % WARP / kTileBlocks; }
int own_block(void) { return get_local_id(0) % kTileBlocks; }

uint4 vector_at(Operand operand, int row, int vector) {
  return operand.rows[(uint)(min(row, operand.last) * operand.vectors + vector)];
}
