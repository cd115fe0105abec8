// The widest float of a device without float64. widest_double.cl is its twin.

typedef float WidestFloat;

float8 to_widest_floats(long8 values) { return convert_float8(values); }
