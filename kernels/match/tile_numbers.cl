// bound_tiles.cl's arithmetic in float32, for any metric on numbers. An operand is an element.

typedef int4 Quad;
#define VECTOR_QUADS WORD_ELEMENTS

Quad load_quad(global const void* row, int quad) {
  if (WORD_ELEMENTS == 4) return as_int4(convert_float4(((global const uchar4*)row)[quad]));
  if (WORD_ELEMENTS == 2) return as_int4(convert_float4(((global const ushort4*)row)[quad]));
  return ((global const int4*)row)[quad];
}

float add_term(float sum, int a, int b) {
  return MULTIPLIES ? fma(as_float(a), as_float(b), sum) : add_difference(sum, a, b);
}

float add_terms(float sum, Quad a, Quad b) {
  return add_term(add_term(add_term(add_term(sum, a.x, b.x), a.y, b.y), a.z, b.z), a.w, b.w);
}
