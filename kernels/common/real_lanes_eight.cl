// Between memory and the types of lanes_eight.cl. Places need no alignment.

#define load_lanes(place) vload8(0, place)
#define store_lanes(value, place) vstore8(value, 0, place)

Real load_byte_lanes(global const uchar* place) { return convert_float8(vload8(0, place)); }
float first_lane(Real value) { return value.s0; }

float sum_lanes(Real value) {
  const float4 halves = value.lo + value.hi;
  return (halves.x + halves.y) + (halves.z + halves.w);
}

bool all_lanes(Whole is_true) { return as_long(convert_char8(is_true)) == -1; }
void store_byte_lanes(Whole bytes, global uchar* place) {
  vstore8(convert_uchar8(bytes), 0, place);
}
