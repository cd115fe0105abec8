// Products of fragments on NVIDIA's matrix units. multiply_portable.cl is its twin.
//
// A dot product does not care how its terms are ordered, so each work-item loads one plain vector
// and lets the unit take its words for whichever elements it expects there.

typedef uint4 Fragment;

Fragment load_fragment(FragmentPlace place) {
  return fragment_vector(place, own_query(), own_block());
}

uint4 add_half_products(uint4 sums, uint2 top, uint2 bottom, uint2 rows) {
  uint a = sums.x, b = sums.y, c = sums.z, d = sums.w;
  if (METRIC == kBytesL2) {
    asm("mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 "
        "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : "+r"(a), "+r"(b), "+r"(c), "+r"(d)
        : "r"(top.x), "r"(bottom.x), "r"(top.y), "r"(bottom.y), "r"(rows.x), "r"(rows.y));
  } else if (METRIC == kBits) {
    asm("mma.sync.aligned.m16n8k256.row.col.s32.b1.b1.s32.and.popc "
        "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : "+r"(a), "+r"(b), "+r"(c), "+r"(d)
        : "r"(top.x), "r"(bottom.x), "r"(top.y), "r"(bottom.y), "r"(rows.x), "r"(rows.y));
  } else {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 "
        "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : "+r"(a), "+r"(b), "+r"(c), "+r"(d)
        : "r"(top.x), "r"(bottom.x), "r"(top.y), "r"(bottom.y), "r"(rows.x), "r"(rows.y));
  }
  return (uint4)(a, b, c, d);
}

// Adds the products of the work-item's query in `top` with its pair of `rows`, and then the same
// for `bottom`. Sums of floats are held as their bits. The whole warp calls it.
uint4 add_products(uint4 sums, Fragment top, Fragment bottom, Fragment rows) {
  sums = add_half_products(sums, top.lo, bottom.lo, rows.lo);
  return add_half_products(sums, top.hi, bottom.hi, rows.hi);
}
