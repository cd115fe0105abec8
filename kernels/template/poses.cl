// A template at many scales and angles. Each pose has a map of scores, in a warped copy of the
// image. Every pixel of the image keeps the best score of any whose centre falls in it, with that
// pose: the centre's x and y, the scale and the angle. Of equal scores it keeps the first.

float2 mapped(const float* matrix, float2 at) {
  return (float2)(matrix[0] * at.x + matrix[1] * at.y + matrix[2],
                  matrix[3] * at.x + matrix[4] * at.y + matrix[5]);
}

// Where the parabola through a score and its neighbours turns, or 0 unless it is the best of them.
float offset_of_vertex(global const float* score, int step, float sign) {
  const float rise = sign * (score[-step] / 4 - *score / 4),
              fall = sign * (score[step] / 4 - *score / 4);
  return rise >= 0 && fall >= 0 && rise + fall > 0 ? (rise - fall) / (rise + fall) / 2 : 0;
}

KERNEL template_fold_pose(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct FoldTask));
  const struct FoldTask task = *(global const struct FoldTask*)work.task;
  global const float* scores = locate(work, task.at.scores);
  const float2 least = (float2)(task.margin_x, task.margin_y),
               most = (float2)(task.pixels.columns - 1, task.pixels.rows - 1) - least;
  const Share share = own_share(work, task.pixels);
  for (int y = share.top; y < share.bottom; ++y) {
    for (int x = share.left; x < share.right; ++x) {
      global float* kept =
          (global float*)locate(work, task.at.best) + (long)y * task.best_pitch + x;
      float best = task.is_first ? INFINITY : *kept * task.sign;
      int2 chosen = -1;
      // Moved by a whole number, so that truncating rounds down.
      const float2 middle = mapped(task.to_scores, (float2)(x, y)) + 256;
      const int2 first = max(convert_int2(middle - task.reach) - 255, (int2)(0));
      const int2 last = min(convert_int2(middle + task.reach) - 256,
                            (int2)(task.scores_width - 1, task.scores_height - 1));
      for (int row = first.y; row <= last.y; ++row) {
        for (int column = first.x; column <= last.x; ++column) {
          const float score = scores[(long)row * task.scores_pitch + column] * task.sign;
          if (score >= best) continue;
          const float2 centre = mapped(task.to_image, (float2)(column, row));
          if (centre.x < least.x || centre.y < least.y || centre.x > most.x || centre.y > most.y)
            continue;
          best = score, chosen = (int2)(column, row);
        }
      }
      if (task.is_first || chosen.x >= 0) *kept = best * task.sign;
      if (chosen.x < 0) continue;
      global const float* score = scores + (long)chosen.y * task.scores_pitch + chosen.x;
      const float2 offset = (float2)(chosen.x > 0 && chosen.x < task.scores_width - 1
                                         ? offset_of_vertex(score, 1, task.sign)
                                         : 0,
                                     chosen.y > 0 && chosen.y < task.scores_height - 1
                                         ? offset_of_vertex(score, task.scores_pitch, task.sign)
                                         : 0);
      ((global float4*)locate(work, task.at.poses))[(long)y * task.pixels.columns + x] =
          (float4)(mapped(task.to_image, convert_float2(chosen) + offset), task.scale, task.angle);
    }
  }
}

KERNEL template_describe_poses(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct PosesTask));
  const struct PosesTask task = *(global const struct PosesTask*)work.task;
  const int count = filled_rows(work, task.at.count, task.capacity);
  const Share share = own_share(work, (struct Grid){task.capacity, 1});
  for (int peak = share.left; share.top == 0 && peak < min(share.right, count); ++peak) {
    const int2 pixel = ((global const int4*)locate(work, task.at.peaks))[peak].xy;
    const float4 pose = ((global const float4*)locate(
        work, task.at.all_poses))[(long)pixel.y * task.width + pixel.x];
    const float2 sides = pose.z * (float2)(task.pattern_width, task.pattern_height);
    const float2 size = fabs(cospi(pose.w / 180)) * sides + fabs(sinpi(pose.w / 180)) * sides.yx,
                 corner = pose.xy - (size - 1) / 2;
    ((global int4*)locate(work, task.at.boxes))[peak] = convert_int4_rte((float4)(corner, size));
    ((global float4*)locate(work, task.at.positions))[peak] = (float4)(corner, 0, 0);
    ((global float4*)locate(work, task.at.poses))[peak] = pose;
  }
}
