// Safe to launch with no task, which makes NVIDIA's driver compile the rest of the program.
kernel void do_nothing(void) {}
