// Row i of the target is row order[i] of the source. One work-item copies one piece of a row.

#define COPY_PIECE(Piece) ((global Piece*)target)[to] = ((global const Piece*)source)[from]

KERNEL table_gather(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct GatherTask));
  const struct GatherTask task = *(global const struct GatherTask*)work.task;
  const int first = work.group * kGroupItems;
  const int end =
      min(first + kGroupItems, filled_rows(work, task.at.count, task.capacity) * task.row_pieces);
  global const int* order = locate(work, task.at.order);
  global void *source = locate(work, task.at.source), *target = locate(work, task.at.target);
  for (int to = first + own_index(); to < end; to += GROUP_SIZE) {
    const size_t from =
        (size_t)order[to / task.row_pieces] * task.row_pieces + to % task.row_pieces;
    if (task.piece_bytes == 1) COPY_PIECE(uchar);
    if (task.piece_bytes == 2) COPY_PIECE(ushort);
    if (task.piece_bytes == 4) COPY_PIECE(uint);
    if (task.piece_bytes == 8) COPY_PIECE(uint2);
    if (task.piece_bytes == 16) COPY_PIECE(uint4);
  }
}
