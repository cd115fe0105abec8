// The mathematics of Farneback's method, for one pixel or a vector of them.
//
// Each frame is modelled around every pixel as a polynomial x'Ax + b'x + c. If the second frame is
// the first moved by d, then A d = r, where A is the two models' mean and r = (b0 - b1) / 2. That
// equation is solved for d by least squares over a window, from the terms G = A A and v = A r.

// A polynomial, or terms.
typedef struct {
  Real at[5];
} Quint;

enum { kBx, kBy, kAxx, kAyy, kAxy };
enum { kGxx, kGxy, kGyy, kVx, kVy };

typedef struct {
  Real x, y;
} Vector;

Quint zero_quint(void) {
  const Quint zero = {{(Real)(0), (Real)(0), (Real)(0), (Real)(0), (Real)(0)}};
  return zero;
}

Quint add_scaled(Quint sum, Real weight, Quint value) {
#pragma unroll
  for (int i = 0; i < 5; ++i) sum.at[i] += weight * value.at[i];
  return sum;
}

// Where a pixel's flow leads in the second frame: among four pixels, the first of which is
// `corner`. A position that is not strictly inside the frame, NaN included, gets the first pixel
// four times, so any flow is safe.
typedef struct {
  Whole inside;
  Whole corner, right, down;
  Real weights[4];
} Cell;

Cell cell_at(int2 size, Whole x, Whole y, Vector flow) {
  const Real moved_x = to_real(x) + flow.x, moved_y = to_real(y) + flow.y;
  const Whole inside =
      (moved_x >= 0.0f) & (moved_x < size.x - 1.0f) & (moved_y >= 0.0f) & (moved_y < size.y - 1.0f);
  const Real safe_x = inside ? moved_x : (Real)(0), safe_y = inside ? moved_y : (Real)(0);
  const Whole left = to_whole(safe_x), top = to_whole(safe_y);
  const Real across = safe_x - to_real(left), down = safe_y - to_real(top);
  const Cell cell = {
      inside,
      top * size.x + left,
      inside ? (Whole)(1) : (Whole)(0),
      inside ? (Whole)(size.x) : (Whole)(0),
      {(1 - across) * (1 - down), across * (1 - down), (1 - across) * down, across * down}};
  return cell;
}

// Polynomials near an edge were fitted to replicated pixels, so they count for less.
Real edge_weight(Whole distance) {
  return distance < 2 ? (Real)(0.14f) : distance < 5 ? (Real)(0.4472f) : (Real)(1);
}

Real axis_weight(Whole at, int size) { return edge_weight(at) * edge_weight(size - 1 - at); }

// A pixel's terms, from its own polynomial and the one that its flow leads to, if that is inside.
Quint terms_of(Quint own, Quint other, Whole inside, Real weight, Vector flow) {
  Quint mean;
#pragma unroll
  for (int i = 0; i < 5; ++i) {
    const Real partner =
        i <= kBy ? (inside ? -other.at[i] : (Real)(0)) : (inside ? other.at[i] : own.at[i]);
    mean.at[i] = 0.5f * weight * (own.at[i] + partner);
  }
  const Real axx = mean.at[kAxx], ayy = mean.at[kAyy], axy = mean.at[kAxy];
  const Real rx = mean.at[kBx] + axx * flow.x + axy * flow.y;
  const Real ry = mean.at[kBy] + axy * flow.x + ayy * flow.y;
  const Quint terms = {{axx * axx + axy * axy, (axx + ayy) * axy, ayy * ayy + axy * axy,
                        axx * rx + axy * ry, axy * rx + ayy * ry}};
  return terms;
}

// a * b - c * d without the cancellation that ruins it along straight edges.
Real cross_difference(Real a, Real b, Real c, Real d) {
  const Real product = c * d;
  return fma(a, b, -product) + fma(-c, d, product);
}

typedef struct {
  Vector flow;
  // The regulariser pulls blank areas' flow towards zero. This is the share that it leaves.
  Real confidence;
} Solution;

// `sum` times `scale` is the window's mean terms.
Solution solve(Quint sum, float scale) {
  const Real gxx = scale * sum.at[kGxx], gxy = scale * sum.at[kGxy], gyy = scale * sum.at[kGyy];
  const Real vx = scale * sum.at[kVx], vy = scale * sum.at[kVy];
  const Real determinant = cross_difference(gxx, gyy, gxy, gxy);
  const Real inverse = 1 / (determinant + 1e-3f);
  const Solution solution = {
      {inverse * cross_difference(gyy, vx, gxy, vy), inverse * cross_difference(gxx, vy, gxy, vx)},
      inverse * determinant};
  return solution;
}

// The task, with any intensity scale folded into its window's. Terms grow with that scale's square.
struct IterateTask scaled_task(Work work) {
  struct IterateTask task = *(global const struct IterateTask*)work.task;
  if (task.at.scale == 0) return task;
  const float scale = *(global const float*)locate(work, task.at.scale);
  task.window_scale *= scale * scale;
  return task;
}
