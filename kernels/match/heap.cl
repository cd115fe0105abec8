// A list of candidates is a binary heap with the worst at its root. Candidates order by key, then
// image, then row. An unfilled place holds no_candidate(), which is worse than any other.

struct Candidate no_candidate(void) {
  const struct Candidate none = {ULONG_MAX, -1, -1};
  return none;
}

bool is_better(struct Candidate a, struct Candidate b) {
  if (a.key != b.key) return a.key < b.key;
  return a.image != b.image ? a.image < b.image : a.row < b.row;
}

void replace_worst(global struct Candidate* heap, int size, struct Candidate candidate) {
  int place = 0;
  for (int child = 1; child < size; child = 2 * place + 1) {
    if (child + 1 < size && is_better(heap[child], heap[child + 1])) ++child;
    if (!is_better(candidate, heap[child])) break;
    heap[place] = heap[child];
    place = child;
  }
  heap[place] = candidate;
}
