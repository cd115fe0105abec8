// fit.cl's polynomial expansion, for CPUs, in rows.cl's layout. One work-item makes TILE_WIDTH x
// ROWS pixels, a row at a time.
//
// Values: ROWS, TILE_WIDTH (a multiple of 8).

#define LINE_SIZE (TILE_WIDTH + 2 * POLY_N + LANES)

Fit fit_across(const float* values, const FitWeights* weights) {
  Real line[FIT_TAPS];
#pragma unroll
  for (int i = 0; i < FIT_TAPS; ++i) line[i] = vload8(0, values + i);
  return fit_line(line, weights);
}

KERNEL flow_expand_strips(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct ExpandTask));
  const struct ExpandTask task = *(global const struct ExpandTask*)work.task;
  const FitWeights weights = *(global const FitWeights*)locate(work, task.at.weights);
  const int tiles_across = divide_up(task.width, TILE_WIDTH);
  const int left = work.group % tiles_across * TILE_WIDTH;
  const int top = work.group / tiles_across * ROWS;
  const int width = min(TILE_WIDTH, task.width - left);
  const int first = left - POLY_N, count = width + 2 * POLY_N;
  global const float* image = locate(work, task.at.image);
  global float* polynomials = locate(work, task.at.polynomials);

  float smooth[LINE_SIZE] = {0}, slope[LINE_SIZE] = {0}, curve[LINE_SIZE] = {0};
  for (int y = top; y < min(top + ROWS, task.height); ++y) {
    int rows[FIT_TAPS];
#pragma unroll
    for (int i = 0; i < FIT_TAPS; ++i)
      rows[i] = replicate(y - POLY_N + i, task.height) * task.image_pitch;
    for (int x = max(first, 0); x < min(first + count, task.width); x += LANES) {
      Real column[FIT_TAPS];
#pragma unroll
      for (int i = 0; i < FIT_TAPS; ++i) column[i] = vload8(0, image + rows[i] + x);
      const Fit down = fit_line(column, &weights);
      vstore8(down.smooth, 0, smooth + x - first);
      vstore8(down.slope, 0, slope + x - first);
      vstore8(down.curve, 0, curve + x - first);
    }
    replicate_ends(smooth, first, count, task.width);
    replicate_ends(slope, first, count, task.width);
    replicate_ends(curve, first, count, task.width);

    for (int x = 0; x < width; x += LANES) {
      const Quint fitted =
          polynomial_of(fit_across(smooth + x, &weights), fit_across(slope + x, &weights),
                        fit_across(curve + x, &weights));
      const float* values = (const float*)fitted.at;
      global float* pixel = polynomials + 5 * (y * task.width + left + x);
#pragma unroll
      for (int i = 0; i < LANES; ++i) {
        if (x + i >= width) break;
        vstore4(
            (float4)(values[i], values[LANES + i], values[2 * LANES + i], values[3 * LANES + i]), 0,
            pixel + 5 * i);
        pixel[5 * i + 4] = values[4 * LANES + i];
      }
    }
  }
}
