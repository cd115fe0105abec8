// A hint that asks a CPU for some memory before it is needed. It cannot fault.

#if defined(__SSE2__) || defined(__ARM_NEON)
#define CAN_FETCH true
void fetch(global const void* base, long bytes) {
  __builtin_prefetch((const void*)((size_t)base + bytes));
}
#else
#define CAN_FETCH false
void fetch(global const void* base, long bytes) {}
#endif
