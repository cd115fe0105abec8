// The first and the end of a work-item's runs, and their row: one run on a GPU, and a row on a CPU.
int3 own_runs(Work work, int runs_in_row) {
  if (GROUP_SIZE == 1) return (int3)(0, runs_in_row, work.group);
  const int run = item_in_task(work) % runs_in_row;
  return (int3)(run, run + 1, item_in_task(work) / runs_in_row);
}
