// RANSAC, with a truncated quadratic loss (Torr and Zisserman, CVIU 2000).
//
// A group solves kGroupDraws samples, scores each model against every match, and keeps its best.
// Draws come in rounds, one launch each. A group does nothing if earlier rounds have found so many
// inliers that its draws are not needed, so where the search stops never depends on timing.

#define TEAM (GROUP_SIZE == 1 ? 1 : 16)  // The work-items that score one model.
#define SCORE_UNIT 1024.0f               // They add integers, whose order does not matter.
#define MOST_MODELS (kGroupDraws * MOST_ROOTS)

int most_inliers_before(global const struct Survey* survey, int search, int round) {
  int most = 0;
  for (int i = 0; i < round; ++i) most = max(most, survey->most_inliers[search][i]);
  return most;
}

ALWAYS_INLINE bool is_needed(Work work, const struct ModelTask* task, int first_draw) {
  global const struct Survey* survey = locate(work, task->at.survey);
  const int size = sample_size(task->model),
            most = most_inliers_before(survey, task->is_of_plane, task->round);
  if (survey->count < max(size, task->min_inliers) || survey->first_fault != INT_MAX) return false;
  if (task->uses_parallax) {
    // A sample is seldom spoilt by a plane that has under a third of the inliers.
    return survey->off_plane >= 2 &&
           3 * ((global const struct Hypothesis*)locate(work, task->at.plane))->inliers > most;
  }
  return first_draw == 0 ||
         first_draw * log1p(-pown(fmin(most / survey->weight, 1.0f), size)) > task->log_failure;
}

ALWAYS_INLINE int solve_draw(Model* models, Work work, const struct ModelTask* task,
                             const Pair* pair, int draw) {
  Pair sampled = *pair;
  if (task->tries_similarities && draw % 2 == 1) sampled.model = kSimilarity;
  if (!task->uses_parallax)
    return draw < task->max_draws ? solve_sample(models, &sampled, draw) : 0;
  int indices[MOST_SAMPLE];
  draw_indices(indices, 2, ((global const struct Survey*)locate(work, task->at.survey))->off_plane,
               draw);
  global const int* listed = locate(work, task->at.listed);
  const Model plane = model_in(locate(work, task->at.plane));
  models[0] = solve_parallax(&plane, match_at(pair, listed[indices[0]]),
                             match_at(pair, listed[indices[1]]));
  return 1;
}

// A team member's part of the score and of the inliers.
ALWAYS_INLINE float2 score_part(const Model* model, const Pair* pair, bool is_epipolar,
                                int member) {
  Real score = 0, inliers = 0;
#pragma unroll 4
  for (int i = member * LANES; i < pair->count; i += TEAM * LANES) {
    const Matches matches = matches_at(pair, i);
    const Real error = error_of(model, is_epipolar, pair->limits, matches);
    score += error < 1 ? matches.weight - matches.weight * error : (Real)(0);
    inliers += error < 1 ? matches.weight : (Real)(0);
  }
  return (float2)(sum_lanes(score), sum_lanes(inliers));
}

KERNEL verify_search(global uchar* workspace, global uchar* resident, uint4 launch) {
  local Model models[MOST_MODELS];
  local int solved[MOST_MODELS], scores[MOST_MODELS], inliers[MOST_MODELS];
  local int solved_count;
  const Work work = find_work(workspace, resident, launch, sizeof(struct ModelTask));
  const struct ModelTask task = *(global const struct ModelTask*)work.task;
  const int first_draw = (task.first_hypothesis + work.group) * kGroupDraws;
  global struct Hypothesis* best = (global struct Hypothesis*)locate(work, task.at.hypotheses) +
                                   task.first_hypothesis + work.group;
  if (!is_needed(work, &task, first_draw)) {
    if (own_index() == 0) best->score = 0;
    return;
  }
  const Pair pair = pair_of(work, &task);
  for (int i = own_index(); i < MOST_MODELS; i += GROUP_SIZE) scores[i] = inliers[i] = 0;
  if (own_index() == 0) solved_count = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int draw = own_index(); draw < kGroupDraws; draw += GROUP_SIZE) {
    Model found[MOST_ROOTS];
    const int count = solve_draw(found, work, &task, &pair, first_draw + draw);
#pragma unroll
    for (int i = 0; i < MOST_ROOTS; ++i) {
      if (i >= count) continue;
      models[draw * MOST_ROOTS + i] = found[i];
      solved[atomic_inc(&solved_count)] = draw * MOST_ROOTS + i;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = own_index(); i < solved_count * TEAM; i += GROUP_SIZE) {
    const int slot = solved[i / TEAM];
    const Model model = models[slot];
    const float2 part = pair.model == kFundamental ? score_part(&model, &pair, true, i % TEAM)
                                                   : score_part(&model, &pair, false, i % TEAM);
    atomic_add(scores + slot, (int)(part.x * SCORE_UNIT));
    atomic_add(inliers + slot, (int)(part.y * SCORE_UNIT));
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  if (own_index() != 0) return;
  int slot = 0;
  for (int i = 1; i < MOST_MODELS; ++i) slot = scores[i] > scores[slot] ? i : slot;
  best->score = scores[slot] / SCORE_UNIT;
  for (int i = 0; i < 9; ++i) best->matrix[i] = models[slot].m[i];
  if (task.uses_parallax) return;
  atomic_max(&((global struct Survey*)locate(work, task.at.survey))
                  ->most_inliers[task.is_of_plane][task.round],
             inliers[slot] / (int)SCORE_UNIT);
}
