// Products of fragments on NVIDIA's matrix units. multiply_portable.cl is its twin.
//
// A dot product does not care how its terms are ordered, so each work-item loads one plain vector
// and lets the unit take its words for whichever elements it expects there.
// Rows that fit half a chunk take half the instructions.

typedef uint4 Fragment;

Fragment load_fragment(FragmentPlace place) {
  if (!IS_HALF) return fragment_vector(place, own_block(), query_lane());
  global const uint2* row = (global const uint2*)vector_at(
      place.operand, place.first_row + own_block() * place.row_stride, 0);
  return (uint4)(row[min(query_lane(), 2 * place.operand.vectors - 1)], 0, 0);
}

// Zeroes all but the first `parts` vectors of each row. Doing it apart from the load also gives the
// words new registers, in the unit's order, which otherwise costs four moves for every product.
Fragment keep_parts(Fragment fragment, int parts) {
  return fragment & (uint)((query_lane() - (IS_HALF ? 2 : 1) * parts) >> 31);
}

// The assembler would otherwise move the next step's loads to the end of this one, and then wait.
void issue_loads(void) { asm volatile("bar.warp.sync 0xffffffff;" ::: "memory"); }

uint4 add_half_products(uint4 sums, uint2 top, uint2 bottom, uint2 queries) {
  uint a = sums.x, b = sums.y, c = sums.z, d = sums.w;
  if (METRIC == kBytesL2) {
    asm("mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 "
        "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : "+r"(a), "+r"(b), "+r"(c), "+r"(d)
        : "r"(top.x), "r"(bottom.x), "r"(top.y), "r"(bottom.y), "r"(queries.x), "r"(queries.y));
  } else if (METRIC == kBits || METRIC == kBitPairs) {
    asm("mma.sync.aligned.m16n8k256.row.col.s32.b1.b1.s32.and.popc "
        "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : "+r"(a), "+r"(b), "+r"(c), "+r"(d)
        : "r"(top.x), "r"(bottom.x), "r"(top.y), "r"(bottom.y), "r"(queries.x), "r"(queries.y));
  } else {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 "
        "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : "+r"(a), "+r"(b), "+r"(c), "+r"(d)
        : "r"(top.x), "r"(bottom.x), "r"(top.y), "r"(bottom.y), "r"(queries.x), "r"(queries.y));
  }
  return (uint4)(a, b, c, d);
}

// Adds the products of the work-item's row in `top` with its pair of `queries`, and then the same
// for `bottom`. Sums of floats are held as their bits. The whole warp calls it.
uint4 add_products(uint4 sums, Fragment top, Fragment bottom, Fragment queries) {
  sums = add_half_products(sums, top.lo, bottom.lo, queries.lo);
  if (IS_HALF) return sums;
  sums = add_half_products(sums, top.hi, bottom.hi, queries.hi);
  if (METRIC != kBitPairs) return sums;
  return add_half_products(sums, pair_parities(top), pair_parities(bottom), pair_parities(queries));
}
