// fit.cl's polynomial expansion, for GPUs. A work-group makes TILE_WIDTH x ROWS pixels. One
// work-item filters one column of them down, and then across.
//
// Values: ROWS, TILE_WIDTH (at most GROUP_SIZE - 2 POLY_N).

Fit fit_across(local const float* values, const FitWeights* weights) {
  float line[FIT_TAPS];
#pragma unroll
  for (int i = 0; i < FIT_TAPS; ++i) line[i] = values[i];
  return fit_line(line, weights);
}

KERNEL flow_expand_tiles(global uchar* workspace, global uchar* resident, uint4 launch) {
  local float smooth[ROWS][GROUP_SIZE], slope[ROWS][GROUP_SIZE], curve[ROWS][GROUP_SIZE];
  const Work work = find_work(workspace, resident, launch, sizeof(struct ExpandTask));
  const struct ExpandTask task = *(global const struct ExpandTask*)work.task;
  const FitWeights weights = *(global const FitWeights*)locate(work, task.at.weights);
  const int tiles_across = divide_up(task.width, TILE_WIDTH);
  const int lane = get_local_id(0);
  const int x = work.group % tiles_across * TILE_WIDTH + lane;
  const int top = work.group / tiles_across * ROWS;

  global const float* image = locate(work, task.at.image);
  float column[ROWS + 2 * POLY_N];
#pragma unroll
  for (int i = 0; i < ROWS + 2 * POLY_N; ++i) {
    column[i] = image[replicate(top - POLY_N + i, task.height) * task.image_pitch +
                      replicate(x - POLY_N, task.width)];
  }
#pragma unroll
  for (int row = 0; row < ROWS; ++row) {
    const Fit down = fit_line(column + row, &weights);
    smooth[row][lane] = down.smooth;
    slope[row][lane] = down.slope;
    curve[row][lane] = down.curve;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  const Planes polynomials =
      locate_planes(work, task.at.polynomials, (int2)(task.width, task.height));
  const int rows = lane < TILE_WIDTH && x < task.width ? min(ROWS, task.height - top) : 0;
  for (int row = 0; row < rows; ++row) {
    store_quint(polynomials, (top + row) * task.width + x,
                polynomial_of(fit_across(&smooth[row][lane], &weights),
                              fit_across(&slope[row][lane], &weights),
                              fit_across(&curve[row][lane], &weights)));
  }
}
