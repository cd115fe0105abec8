// Products of fragments in plain OpenCL C, so that tile_products.cl can be tested anywhere.
// multiply_ptx.cl is its twin.

typedef FragmentPlace Fragment;

Fragment load_fragment(FragmentPlace place) { return place; }

// The bits of a float32 that a matrix unit looks at.
#define TF32_BITS 0xFFFFE000u

__attribute__((noinline)) uint add_product(uint sum, Fragment queries, Fragment rows, int row) {
  for (int part = 0; part < CHUNK_VECTORS; ++part) {
    const uint4 a = fragment_vector(queries, own_query(), part);
    const uint4 b = fragment_vector(rows, 2 * own_block() + row, part);
    const uint4 terms = METRIC == kBits ? popcount(a & b) : add_byte_products(0, a, b);
    const float real_terms = dot(as_float4(a & TF32_BITS), as_float4(b & TF32_BITS));
    sum = METRIC == kFloatsL2 ? as_uint(as_float(sum) + real_terms)
                              : sum + terms.x + terms.y + terms.z + terms.w;
  }
  return sum;
}

// Adds the products of the work-item's query in `top` with its pair of `rows`, and then the same
// for `bottom`. Sums of floats are held as their bits.
uint4 add_products(uint4 sums, Fragment top, Fragment bottom, Fragment rows) {
  return (uint4)(add_product(sums.x, top, rows, 0), add_product(sums.y, top, rows, 1),
                 add_product(sums.z, bottom, rows, 0), add_product(sums.w, bottom, rows, 1));
}
