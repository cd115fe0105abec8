// Fourier transforms of four lines at once, in place and in float64, by a whole group.
//
// A length is a product of twos and threes. The forward transform decimates in frequency, which
// leaves its results in a scrambled order, and the inverse undoes its stages one by one. Spectra
// are only multiplied together, so the order never matters. The inverse does not divide by the
// length. `roots[k]` is exp(-2 pi i k / length).
//
// Types: Lanes, and the address space LINE.

// A position of the four lines is this many Complex, side by side.
#define ENTRY_SIZE (4 / LANES)

typedef struct __attribute__((aligned(16 * LANES))) {
  Lanes re, im;
} Complex;

ALWAYS_INLINE Complex complex_of(Lanes re, Lanes im) {
  const Complex result = {re, im};
  return result;
}

ALWAYS_INLINE Complex plus(Complex a, Complex b) { return complex_of(a.re + b.re, a.im + b.im); }
ALWAYS_INLINE Complex minus(Complex a, Complex b) { return complex_of(a.re - b.re, a.im - b.im); }

ALWAYS_INLINE Complex times(Complex a, Lanes re, Lanes im) {
  return complex_of(a.re * re - a.im * im, a.re * im + a.im * re);
}

// Times -i, or for the inverse i.
ALWAYS_INLINE Complex quarter_turn(Complex a, bool is_inverse) {
  return is_inverse ? complex_of(-a.im, a.re) : complex_of(a.im, -a.re);
}

// The transform of 2, 3 or 4 points.
ALWAYS_INLINE void butterfly(Complex* points, int radix, bool is_inverse) {
  const Complex a = points[0], b = points[1];
  if (radix == 2) {
    points[0] = plus(a, b);
    points[1] = minus(a, b);
  } else if (radix == 3) {
    const double sine = 0.86602540378443864676;
    const Complex sum = plus(b, points[2]), turned = quarter_turn(minus(b, points[2]), is_inverse);
    const Complex middle = complex_of(a.re - 0.5 * sum.re, a.im - 0.5 * sum.im);
    points[0] = plus(a, sum);
    points[1] = complex_of(middle.re + sine * turned.re, middle.im + sine * turned.im);
    points[2] = complex_of(middle.re - sine * turned.re, middle.im - sine * turned.im);
  } else {
    const Complex even_sum = plus(a, points[2]), even_difference = minus(a, points[2]);
    const Complex odd_sum = plus(b, points[3]);
    const Complex turned = quarter_turn(minus(b, points[3]), is_inverse);
    points[0] = plus(even_sum, odd_sum);
    points[1] = plus(even_difference, turned);
    points[2] = minus(even_sum, odd_sum);
    points[3] = minus(even_difference, turned);
  }
}

// Splits each block of the line into `radix` parts of `part` points, or joins them again.
ALWAYS_INLINE void run_stage(LINE Complex* line, global const double2* roots, int length, int part,
                             int radix, bool is_inverse) {
  const int root_step = length / (radix * part), step = part * ENTRY_SIZE, block = radix * step;
  int offset = own_index() % step;
  for (int start = own_index() / step * block; start < length * ENTRY_SIZE;) {
    LINE Complex* at = line + start + offset;
    Complex points[4];
#pragma unroll
    for (int k = 0; k < radix; ++k) points[k] = at[k * step];
    if (!is_inverse) butterfly(points, radix, is_inverse);
    if (offset >= ENTRY_SIZE) {
#pragma unroll
      for (int k = 1; k < radix; ++k) {
        const double2 root = roots[k * (offset / ENTRY_SIZE) * root_step];
        points[k] = times(points[k], root.x, is_inverse ? -root.y : root.y);
      }
    }
    if (is_inverse) butterfly(points, radix, is_inverse);
#pragma unroll
    for (int k = 0; k < radix; ++k) at[k * step] = points[k];

    start += GROUP_SIZE / step * block;
    offset += GROUP_SIZE % step;
    if (offset >= step) {
      offset -= step;
      start += block;
    }
  }
}

ALWAYS_INLINE void run_any_stage(LINE Complex* line, global const double2* roots, int length,
                                 int part, int radix, bool is_inverse) {
  if (radix == 4) {
    run_stage(line, roots, length, part, 4, is_inverse);
  } else if (radix == 3) {
    run_stage(line, roots, length, part, 3, is_inverse);
  } else {
    run_stage(line, roots, length, part, 2, is_inverse);
  }
}

void forward_stage(LINE Complex* line, global const double2* roots, int length, int part,
                   int radix) {
  run_any_stage(line, roots, length, part, radix, false);
}

void inverse_stage(LINE Complex* line, global const double2* roots, int length, int part,
                   int radix) {
  run_any_stage(line, roots, length, part, radix, true);
}

// Both transforms wait for the group's earlier writes to the line, and leave it ready to be read.
// Forwards the radices are threes, at most one two, and then fours. A stage has its barrier before
// it, since one at the end of these loops crashes PoCL 5's compiler.
ALWAYS_INLINE void transform(LINE Complex* line, global const double2* roots, int length) {
  for (int block = length; block > 1;) {
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    const int radix = block % 3 == 0 ? 3 : ((block & 0x55555555) != 0 ? 4 : 2);
    block /= radix;
    forward_stage(line, roots, length, block, radix);
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

ALWAYS_INLINE void transform_back(LINE Complex* line, global const double2* roots, int length) {
  for (int part = 1; part < length;) {
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    const int parts = length / part;
    const int radix = parts % 4 == 0 ? 4 : (parts % 2 == 0 ? 2 : 3);
    inverse_stage(line, roots, length, part, radix);
    part *= radix;
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}
