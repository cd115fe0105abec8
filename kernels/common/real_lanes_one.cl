// Between memory and the types of lanes_one.cl.

#define LANES 1
#define LANE_INDICES 0

#define load_lanes(place) (*(place))
#define store_lanes(value, place) (*(place) = (value))

Real load_byte_lanes(global const uchar* place) { return *place; }
float first_lane(Real value) { return value; }
float sum_lanes(Real value) { return value; }
bool all_lanes(Whole is_true) { return is_true; }
void store_byte_lanes(Whole bytes, global uchar* place) { *place = bytes; }
