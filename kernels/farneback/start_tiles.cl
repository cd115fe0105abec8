// Starts a layer, for GPUs: stores the terms that its first iteration averages or, if there is no
// iteration, the starting flow itself. One work-item handles one pixel.

KERNEL flow_start_tiles(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct StartLayerTask));
  const struct StartLayerTask task = *(global const struct StartLayerTask*)work.task;
  const int2 size = (int2)(task.width, task.height);
  const int index = item_in_task(work);
  const int2 at = (int2)(index % size.x, index / size.x);
  if (at.y >= size.y) return;

  const Between column = sample_at(task.columns, at.x), row = sample_at(task.rows, at.y);
  const float2 above = coarser_flow_at(work, &task, column, row.before);
  const float2 below = coarser_flow_at(work, &task, column, row.after);
  const float2 start = task.gain * (above + row.fraction * (below - above));
  if (task.at.flow != 0) {
    ((global float2*)locate(work, task.at.flow))[at.y * task.flow_pitch + at.x] = start;
    return;
  }
  const Vector flow = {start.x, start.y};
  store_quint(locate_planes(work, task.at.terms, size), index,
              terms_at(locate_planes(work, task.at.first, size),
                       locate_planes(work, task.at.second, size), size, at, flow));
}
