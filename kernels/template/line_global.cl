// A group transforms its line in the workspace. line_local.cl is the twin for a GPU's short ones.

#define LINE global
#define IS_HELD false

LINE void* choose_line(local void* held, global void* spare) { return spare; }
