// For a function that must be specialised for constant arguments, or that has a barrier.
#define ALWAYS_INLINE static inline __attribute__((always_inline))
