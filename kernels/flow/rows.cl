// How CPU kernels keep a layer. Polynomials are packed five floats to a pixel, so that a lookup is
// four vector loads wherever the flow leads. Terms are a Quint for every eight pixels of a row,
// so that windows are plain vector arithmetic.

global Quint* terms_row(Work work, Address terms, int width, int y) {
  return (global Quint*)locate(work, terms) + y * divide_up(width, LANES);
}

// Eight pixels, each in the first five lanes of a vector, as five vectors of eight pixels.
Quint transpose(const float8* pixels) {
  float16 evens[2], odds[2];
#pragma unroll
  for (int i = 0; i < 2; ++i) {
    const float16 a = (float16)(pixels[4 * i], pixels[4 * i + 1]);
    const float16 b = (float16)(pixels[4 * i + 2], pixels[4 * i + 3]);
    evens[i] = (float16)(a.even, b.even);
    odds[i] = (float16)(a.odd, b.odd);
  }
  const float16 zero_and_four = (float16)(evens[0].even, evens[1].even);
  const Quint values = {{zero_and_four.even, (float8)(odds[0].s048c, odds[1].s048c),
                         (float8)(evens[0].s159d, evens[1].s159d),
                         (float8)(odds[0].s159d, odds[1].s159d), zero_and_four.odd}};
  return values;
}

// Looks up and stores the terms of pixels x to x + 7 of row y, given their flow so far.
void store_terms(global Quint* row, global const float* first, global const float* second,
                 int2 size, int x, int y, Vector flow) {
  const Whole xs = x + LANE_INDICES;
  const Cell cell = cell_at(size, xs, (Whole)(y), flow);
  const int* corners = (const int*)&cell.corner;
  const int* rights = (const int*)&cell.right;
  const int* downs = (const int*)&cell.down;
  const float* weights = (const float*)cell.weights;

  float8 own[LANES], other[LANES];
#pragma unroll
  for (int i = 0; i < LANES; ++i) {
    global const float* upper = second + 5 * corners[i];
    global const float* lower = upper + 5 * downs[i];
    other[i] = weights[i] * vload8(0, upper) +
               weights[LANES + i] * vload8(0, upper + 5 * rights[i]) +
               weights[2 * LANES + i] * vload8(0, lower) +
               weights[3 * LANES + i] * vload8(0, lower + 5 * rights[i]);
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
