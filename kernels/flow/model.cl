// The mathematics of Farneback's method, for one pixel.
//
// Each frame is modelled around every pixel as a polynomial x'Ax + b'x + c. If the second frame is
// the first moved by d, then A d = r, where A is the two models' mean and r = (b0 - b1) / 2. That
// equation is solved for d by least squares over a window, from the terms G = A A and v = A r.
//
// Polynomials and terms are each five floats a pixel:
//   polynomial: head = (bx, by, Axx, Ayy), tail = Axy
//   terms:      head = (Gxx, Gxy, Gyy, vx), tail = vy
// A layer of either is a packed plane of float4 heads, then a packed plane of tails.

typedef struct {
  float4 head;
  float tail;
} Quint;

typedef struct {
  global float4* heads;
  global float* tails;
} Planes;

Planes locate_planes(Work work, Address address, int2 size) {
  global float4* heads = locate(work, address);
  const Planes planes = {heads, (global float*)(heads + size.x * size.y)};
  return planes;
}

Quint load_quint(Planes planes, int index) {
  const Quint value = {planes.heads[index], planes.tails[index]};
  return value;
}

void store_quint(Planes planes, int index, Quint value) {
  planes.heads[index] = value.head;
  planes.tails[index] = value.tail;
}

Quint add_scaled(Quint sum, float weight, Quint value) {
  const Quint result = {sum.head + weight * value.head, sum.tail + weight * value.tail};
  return result;
}

// Polynomials near an edge were fitted to replicated pixels, so they count for less.
float edge_weight(int distance) { return distance < 2 ? 0.14f : distance < 5 ? 0.4472f : 1.0f; }

// The terms of pixel `at`, given its flow so far. Any `flow` is safe, NaN too: a position that is
// not strictly inside the second frame is not looked up there.
Quint terms_at(Planes first, Planes second, int2 size, int2 at, float2 flow) {
  const float2 moved = convert_float2(at) + flow;
  const bool inside = moved.x >= 0 && moved.x < size.x - 1 && moved.y >= 0 && moved.y < size.y - 1;
  const float2 position = inside ? moved : (float2)(0);
  const int2 cell = convert_int2(position);
  const float2 after = position - convert_float2(cell);
  const float2 before = 1 - after;
  const int corner = cell.y * size.x + cell.x;
  const int right = inside ? 1 : 0;
  const int down = inside ? size.x : 0;

  const Quint own = load_quint(first, at.y * size.x + at.x);
  Quint other = {(float4)(0), 0};
  other = add_scaled(other, before.x * before.y, load_quint(second, corner));
  other = add_scaled(other, after.x * before.y, load_quint(second, corner + right));
  other = add_scaled(other, before.x * after.y, load_quint(second, corner + down));
  other = add_scaled(other, after.x * after.y, load_quint(second, corner + down + right));
  if (!inside) {
    other.head = (float4)(0, 0, own.head.zw);
    other.tail = own.tail;
  }

  const float half_weight = 0.5f * edge_weight(at.x) * edge_weight(size.x - 1 - at.x) *
                            edge_weight(at.y) * edge_weight(size.y - 1 - at.y);
  const float axx = half_weight * (own.head.z + other.head.z);
  const float ayy = half_weight * (own.head.w + other.head.w);
  const float axy = half_weight * (own.tail + other.tail);
  const float rx = half_weight * (own.head.x - other.head.x) + axx * flow.x + axy * flow.y;
  const float ry = half_weight * (own.head.y - other.head.y) + axy * flow.x + ayy * flow.y;
  const Quint terms = {
      (float4)(axx * axx + axy * axy, (axx + ayy) * axy, ayy * ayy + axy * axy, axx * rx + axy * ry),
      axy * rx + ayy * ry};
  return terms;
}

// a * b - c * d without the cancellation that ruins it along straight edges.
float cross_difference(float a, float b, float c, float d) {
  const float product = c * d;
  return fma(a, b, -product) + fma(-c, d, product);
}

// The flow from a window's mean terms. The regulariser pulls blank areas towards zero.
float2 solve(Quint mean) {
  const float gxx = mean.head.x, gxy = mean.head.y, gyy = mean.head.z;
  const float vx = mean.head.w, vy = mean.tail;
  const float scale = 1 / (cross_difference(gxx, gyy, gxy, gxy) + 1e-3f);
  return scale * (float2)(cross_difference(gyy, vx, gxy, vy), cross_difference(gxx, vy, gxy, vx));
}
