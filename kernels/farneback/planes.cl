// How GPU kernels keep a layer of polynomials or terms: a packed plane of each pixel's first four
// values, then a packed plane of its fifth. Every access is then aligned and coalesced.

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
  const float4 head = planes.heads[index];
  const Quint value = {{head.x, head.y, head.z, head.w, planes.tails[index]}};
  return value;
}

void store_quint(Planes planes, int index, Quint value) {
  planes.heads[index] = (float4)(value.at[0], value.at[1], value.at[2], value.at[3]);
  planes.tails[index] = value.at[4];
}

// The terms of pixel `at`, given its flow so far.
Quint terms_at(Planes first, Planes second, int2 size, int2 at, Vector flow) {
  const Cell cell = cell_at(size, at.x, at.y, flow);
  Quint other = zero_quint();
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const int index = cell.corner + i % 2 * cell.right + i / 2 * cell.down;
    other = add_scaled(other, cell.weights[i], load_quint(second, index));
  }
  return terms_of(load_quint(first, at.y * size.x + at.x), other, cell.inside,
                  axis_weight(at.x, size.x) * axis_weight(at.y, size.y), flow);
}
