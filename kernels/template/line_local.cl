// A group transforms its line in local memory. line_global.cl is the twin for longer ones.

#define LINE local
#define IS_HELD true

LINE void* choose_line(local void* held, global void* spare) { return held; }
