// How CPU kernels keep a layer. Polynomials are packed five floats to a pixel, so that a lookup is
// four vector loads wherever the flow leads. Terms are a Quint for every eight pixels of a row,
// so that windows are plain vector arithmetic.

global Quint* terms_row(Work work, Address terms, int width, int y) {
  return (global Quint*)locate(work, terms) + y * divide_up(width, LANES);
}

// These keep to each half of a vector, where a CPU's shuffles are cheapest.
float8 interleave_low(float8 a, float8 b) {
  return (float8)(a.s0, b.s0, a.s1, b.s1, a.s4, b.s4, a.s5, b.s5);
}
float8 interleave_high(float8 a, float8 b) {
  return (float8)(a.s2, b.s2, a.s3, b.s3, a.s6, b.s6, a.s7, b.s7);
}
float8 join_low(float8 a, float8 b) { return (float8)(a.s01, b.s01, a.s45, b.s45); }
float8 join_high(float8 a, float8 b) { return (float8)(a.s23, b.s23, a.s67, b.s67); }

// Eight pixels, each in the first five lanes of a vector, as five vectors of eight pixels.
Quint transpose(const float8* pixels) {
  float8 heads[4], tails[4];
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    heads[i] = (float8)(pixels[i].lo, pixels[i + 4].lo);
    tails[i] = (float8)(pixels[i].hi, pixels[i + 4].hi);
  }
  const float8 low_a = interleave_low(heads[0], heads[1]),
               low_b = interleave_low(heads[2], heads[3]);
  const float8 high_a = interleave_high(heads[0], heads[1]),
               high_b = interleave_high(heads[2], heads[3]);
  const Quint values = {
      {join_low(low_a, low_b), join_high(low_a, low_b), join_low(high_a, high_b),
       join_high(high_a, high_b),
       join_low(interleave_low(tails[0], tails[1]), interleave_low(tails[2], tails[3]))}};
  return values;
}

// Looks up and stores the terms of pixels x to x + 7 of row y, given their flow so far.
__attribute__((always_inline)) void store_terms(global Quint* row, global const float* first,
                                                global const float* second, int2 size, int x, int y,
                                                Vector flow) {
  const Whole xs = x + LANE_INDICES;
  const Cell cell = cell_at(size, xs, (Whole)(y), flow);
  // Loading a lane from memory is cheaper than the shuffles that the compiler would prefer.
  const volatile int* corners = (const int*)&cell.corner;
  const volatile int* rights = (const int*)&cell.right;
  const volatile int* downs = (const int*)&cell.down;
  const volatile float* weights = (const float*)cell.weights;

  float8 own[LANES], other[LANES];
#pragma unroll
  for (int i = 0; i < LANES; ++i) {
    global const float* upper = second + 5 * corners[i];
    global const float* lower = upper + 5 * downs[i];
    const int right = 5 * rights[i];
    other[i] = weights[i] * vload8(0, upper) + weights[LANES + i] * vload8(0, upper + right) +
               weights[2 * LANES + i] * vload8(0, lower) +
               weights[3 * LANES + i] * vload8(0, lower + right);
    own[i] = vload8(0, first + 5 * (y * size.x + x + i));
  }
  const Real weight = axis_weight(xs, size.x) * axis_weight((Whole)(y), size.y);
  row[x / LANES] = terms_of(transpose(own), transpose(other), cell.inside, weight, flow);
}

// Stores the flow of pixels x to x + 7 of a row, as far as the row goes.
void store_flow(global float2* row, int x, int width, Vector flow) {
  const float* xs = (const float*)&flow.x;
  const float* ys = (const float*)&flow.y;
  for (int i = 0; i < min(LANES, width - x); ++i) row[x + i] = (float2)(xs[i], ys[i]);
}
