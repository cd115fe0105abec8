// PoCL takes vload16() and vstore16() in pieces of 8 bytes, which doubles the time of a blur. These
// stand in for them, and move whole vectors.

#define OVERLOADED ALWAYS_INLINE __attribute__((overloadable))

#define WHOLE_VECTORS_IN(space, type)                                            \
  OVERLOADED type##16 load_whole(size_t index, space const type* first) {        \
    return ((space const Unaligned_##type*)first)[index];                        \
  }                                                                              \
  OVERLOADED void store_whole(type##16 value, size_t index, space type* first) { \
    ((space Unaligned_##type*)first)[index] = value;                             \
  }

#define WHOLE_VECTORS(type)                                                 \
  typedef type##16 __attribute__((aligned(sizeof(type)))) Unaligned_##type; \
  WHOLE_VECTORS_IN(global, type)                                            \
  WHOLE_VECTORS_IN(local, type)                                             \
  WHOLE_VECTORS_IN(private, type)

WHOLE_VECTORS(uchar)
WHOLE_VECTORS(ushort)
WHOLE_VECTORS(float)

#undef vload16
#undef vstore16
#define vload16 load_whole
#define vstore16 store_whole
