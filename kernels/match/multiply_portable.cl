// Products of fragments in plain OpenCL C, so that bound_warps.cl can be tested anywhere.
// multiply_ptx.cl is its twin.

typedef struct {
  FragmentPlace place;
  int parts;
} Fragment;

// Zeroes all but the first `parts` vectors of each row.
Fragment keep_parts(Fragment fragment, int parts) {
  fragment.parts = min(parts, CHUNK_VECTORS);
  return fragment;
}

Fragment load_fragment(FragmentPlace place) {
  const Fragment fragment = {place, CHUNK_VECTORS};
  return fragment;
}

void issue_loads(void) {}

// The bits of a float32 that a matrix unit looks at.
#define TF32_BITS 0xFFFFE000u

__attribute__((noinline)) uint add_product(uint sum, Fragment rows, Fragment queries, int i) {
  for (int part = 0; part < rows.parts; ++part) {
    const uint4 a = fragment_vector(rows.place, own_block(), part);
    const uint4 b = fragment_vector(queries.place, query_of(query_lane(), i), part);
    uint4 terms = METRIC == kBytesL2 ? add_byte_products(0, a, b) : popcount(a & b);
    if (METRIC == kBitPairs) terms.lo += popcount(pair_parities(a) & pair_parities(b));
    const float real_terms = dot(as_float4(a & TF32_BITS), as_float4(b & TF32_BITS));
    sum = METRIC == kFloatsL2 ? as_uint(as_float(sum) + real_terms)
                              : sum + terms.x + terms.y + terms.z + terms.w;
  }
  return sum;
}

// Adds the products of the work-item's row in `top` with its pair of `queries`, and then the same
// for `bottom`. Sums of floats are held as their bits.
uint4 add_products(uint4 sums, Fragment top, Fragment bottom, Fragment queries) {
  return (uint4)(add_product(sums.x, top, queries, 0), add_product(sums.y, top, queries, 1),
                 add_product(sums.z, bottom, queries, 0), add_product(sums.w, bottom, queries, 1));
}
