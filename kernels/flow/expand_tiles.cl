// Polynomial expansion: the weighted least-squares fit of model.cl's polynomial to the
// (2 POLY_N + 1)^2 pixels around each pixel, with a replicated border. The fit separates into three
// one-dimensional filters: smooth (a Gaussian), slope and curve.
//
//   bx = slope across, smooth down      Axx = curve across, smooth down
//   by = smooth across, slope down      Ayy = smooth across, curve down
//   Axy = slope across, slope down, halved
//
// A work-group makes TILE_WIDTH x ROWS pixels; one work-item filters one column of them.
//
// Values: POLY_N, ROWS, TILE_WIDTH (at most GROUP_SIZE - 2 POLY_N).

// (smooth, slope, curve) of the values around line[POLY_N]. Slope and curve are made of
// differences, so a flat line gives exactly zero.
float3 fit_line(const float* line, const float3* weights) {
  const float centre = line[POLY_N];
  float3 fit = (float3)(weights[0].x * centre, 0, 0);
#pragma unroll
  for (int i = 1; i <= POLY_N; ++i) {
    const float before = line[POLY_N - i], after = line[POLY_N + i];
    fit += weights[i] * (float3)(after + before, after - before, after + before - 2 * centre);
  }
  return fit;
}

float3 fit_local_line(local const float* values, const float3* weights) {
  float line[2 * POLY_N + 1];
#pragma unroll
  for (int i = 0; i <= 2 * POLY_N; ++i) line[i] = values[i];
  return fit_line(line, weights);
}

KERNEL flow_expand_tiles(global uchar* workspace, global uchar* resident, uint4 launch) {
  local float smoothed[ROWS][GROUP_SIZE], sloped[ROWS][GROUP_SIZE], curved[ROWS][GROUP_SIZE];
  const Work work = find_work(workspace, resident, launch, sizeof(struct ExpandTask));
  const struct ExpandTask task = *(global const struct ExpandTask*)work.task;
  const int tiles_across = divide_up(task.width, TILE_WIDTH);
  const int lane = get_local_id(0);
  const int x = work.group % tiles_across * TILE_WIDTH + lane;
  const int top = work.group / tiles_across * ROWS;

  float3 weights[POLY_N + 1];
#pragma unroll
  for (int i = 0; i <= POLY_N; ++i) {
    weights[i] = ((global const float4*)locate(work, task.at.weights))[i].xyz;
  }

  global const float* image = locate(work, task.at.image);
  float column[ROWS + 2 * POLY_N];
#pragma unroll
  for (int i = 0; i < ROWS + 2 * POLY_N; ++i) {
    column[i] = image[replicate(top - POLY_N + i, task.height) * task.image_pitch +
                      replicate(x - POLY_N, task.width)];
  }
#pragma unroll
  for (int row = 0; row < ROWS; ++row) {
    const float3 down = fit_line(column + row, weights);
    smoothed[row][lane] = down.x;
    sloped[row][lane] = down.y;
    curved[row][lane] = down.z;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  const Planes polynomials =
      locate_planes(work, task.at.polynomials, (int2)(task.width, task.height));
  const int rows = lane < TILE_WIDTH && x < task.width ? min(ROWS, task.height - top) : 0;
  for (int row = 0; row < rows; ++row) {
    const float3 of_smoothed = fit_local_line(&smoothed[row][lane], weights);
    const float3 of_sloped = fit_local_line(&sloped[row][lane], weights);
    const float3 of_curved = fit_local_line(&curved[row][lane], weights);
    const Quint polynomial = {(float4)(of_smoothed.y, of_sloped.x, of_smoothed.z, of_curved.x),
                              0.5f * of_sloped.y};
    store_quint(polynomials, (top + row) * task.width + x, polynomial);
  }
}
