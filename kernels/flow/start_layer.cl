// A layer's starting flow: the coarser layer's, resized bilinearly and multiplied by a gain. What
// is stored is the terms that the first iteration averages or, if there is none, the flow itself.
// One work-item handles one pixel.

float2 starting_flow(Work work, const struct StartLayerTask* task, int2 at) {
  if (task->at.coarser_flow == 0) return 0;
  global const float2* coarser = locate(work, task->at.coarser_flow);
  const Between x = sample_at(task->columns, at.x);
  const Between y = sample_at(task->rows, at.y);
  global const float2* upper = coarser + y.before * task->coarser_pitch;
  global const float2* lower = coarser + y.after * task->coarser_pitch;
  return task->gain * mix(mix(upper[x.before], upper[x.after], x.fraction),
                          mix(lower[x.before], lower[x.after], x.fraction), y.fraction);
}

KERNEL flow_start_layer(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct StartLayerTask));
  const struct StartLayerTask task = *(global const struct StartLayerTask*)work.task;
  const int2 size = (int2)(task.width, task.height);
  const int index = item_in_task(work);
  const int2 at = (int2)(index % size.x, index / size.x);
  if (at.y >= size.y) return;

  const float2 flow = starting_flow(work, &task, at);
  if (task.at.flow != 0) {
    ((global float2*)locate(work, task.at.flow))[at.y * task.flow_pitch + at.x] = flow;
    return;
  }
  store_quint(locate_planes(work, task.at.terms, size), index,
              terms_at(locate_planes(work, task.at.first, size),
                       locate_planes(work, task.at.second, size), size, at, flow));
}
