// One pixel at a time, for a GPU.

typedef uint Bytes;

#define BYTE_LANES 1
#define load_bytes(place) ((Bytes) * (place))
#define store_bytes(value, place) (*(place) = (value))

bool any_above(Bytes values, Bytes limits) { return values > limits; }
