// A pattern's alpha as its mask, as TemplateOptions.keep_channels describes it.
//
// The pixels of an icon of one colour are flat, so they correlate with nothing. Such a silhouette's
// pattern becomes its alpha, with no mask, and the image becomes each pixel's nearness to its
// colour. The background is then darker than the icon, whether it was lighter, darker or both.

#define ALPHA 3
// Edges blend with a background that the pattern does not know.
#define LEAST_OPACITY 0.9f
// How far a silhouette's colours may differ, from rounding: in bytes, and as a share of floats.
#define FLAT_BYTES 4
#define FLAT_SHARE (1.0f / 64)

// Every work-item calls it, and gets the least of each lane.
ALWAYS_INLINE float8 group_least(float8 own, local float8* shared) {
  shared[own_index()] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int distance = GROUP_SIZE / 2; distance > 0; distance /= 2) {
    if (own_index() < distance)
      shared[own_index()] = fmin(shared[own_index()], shared[own_index() + distance]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  const float8 least = shared[0];
  barrier(CLK_LOCAL_MEM_FENCE);
  return least;
}

// A grey pixel is repeated.
float4 colour_at(Picture picture, int x, int y, int channels) {
  const int step = channels > 1 ? 1 : 0;
  const float first = value_at(picture, x, y, 0);
  return (float4)(first, value_at(picture, x, y, step), value_at(picture, x, y, 2 * step), first);
}

// One group.
KERNEL template_alpha_survey(global uchar* workspace, global uchar* resident, uint4 launch) {
  local float8 shared[GROUP_SIZE];
  const Work work = find_work(workspace, resident, launch, sizeof(struct AlphaSurveyTask));
  const struct AlphaSurveyTask task = *(global const struct AlphaSurveyTask*)work.task;
  const Picture pattern = picture_at(work, task.at.pattern, task.pattern);
  const Picture colours = picture_at(work, task.at.colours, task.colours);

  // In both passes the lower lanes hold least values, and the upper ones greatest values negated.
  float8 own = INFINITY;
  for (int y = own_row(); y < task.pattern.height; y += GROUP_HEIGHT) {
    for (int x = own_column(); x < task.pattern.width; x += GROUP_WIDTH) {
      const float given = value_at(pattern, x, y, ALPHA), alpha = given <= FLT_MAX ? given : -1;
      own = fmin(own, (float8)((float4)(alpha), (float4)(-alpha)));
    }
  }
  const float8 alphas = group_least(own, shared);
  const float least_opaque = -LEAST_OPACITY * alphas.s4;

  own = INFINITY;
  for (int y = own_row(); y < task.pattern.height; y += GROUP_HEIGHT) {
    for (int x = own_column(); x < task.pattern.width; x += GROUP_WIDTH) {
      const float4 colour = colour_at(colours, x, y, task.colours.channels);
      if (value_at(pattern, x, y, ALPHA) >= least_opaque)
        own = fmin(own, (float8)(colour, -colour));
    }
  }
  const float8 extremes = group_least(own, shared);
  if (own_index() != 0) return;

  const float4 least = extremes.lo, greatest = -extremes.hi;
  const float brightest = fmax(greatest.x, fmax(greatest.y, greatest.z));
  const bool is_flat =
      all(greatest - least <= (task.colours.is_float ? FLAT_SHARE * brightest : FLAT_BYTES));
  global struct AlphaSurvey* survey = locate(work, task.at.survey);
  survey->least_opaque = least_opaque;
  vstore4((least + greatest) / 2, 0, survey->colour);
  survey->is_silhouette = task.allows_silhouette && is_flat && alphas.s0 < least_opaque;
  survey->has_bad_value = !(alphas.s0 >= 0);
}

void store_value(Work work, Address picture, struct Pixels layout, size_t index, float value) {
  if (layout.is_float) {
    ((global float*)locate(work, picture))[index] = value;
  } else {
    ((global uchar*)locate(work, picture))[index] = (int)(value + 0.5f);
  }
}

// A group makes one row.
KERNEL template_colours(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct ColoursTask));
  const struct ColoursTask task = *(global const struct ColoursTask*)work.task;
  const Picture source = picture_at(work, task.at.source, task.source);
  const Picture pattern = picture_at(work, task.at.pattern, task.pattern);
  global const struct AlphaSurvey* survey = locate(work, task.at.survey);
  const bool is_silhouette = task.at.survey != 0 && survey->is_silhouette;
  const int y = work.group, channels = task.target.channels;
  for (int x = own_index(); x < task.target.width; x += GROUP_SIZE) {
    float4 colour = colour_at(source, x, y, channels);
    if (task.at.pattern != 0) {
      const float alpha = value_at(pattern, x, y, ALPHA);
      if (is_silhouette) colour = alpha;
      store_value(work, task.at.mask, task.mask, index_of(task.mask, x, y, 0),
                  is_silhouette || alpha >= survey->least_opaque ? 1 : 0);
    } else if (is_silhouette) {
      const float4 distances = fabs(colour - vload4(0, survey->colour));
      colour = (task.target.is_float ? 0 : 255) - (distances.x + distances.y + distances.z) / 3;
    }
    const size_t first = index_of(task.target, x, y, 0);
    store_value(work, task.at.target, task.target, first, colour.x);
    if (channels == 1) continue;
    store_value(work, task.at.target, task.target, first + 1, colour.y);
    store_value(work, task.at.target, task.target, first + 2, colour.z);
  }
}
