#include "engine/ops/template/scores.h"

#include <algorithm>

#include "engine/core/arithmetic.h"
#include "engine/ops/integral/tables.h"
#include "engine/ops/template/direct.h"
#include "engine/ops/template/fft.h"
#include "engine/ops/template/variances.h"

namespace ocula::engine::templates {
namespace {

constexpr int kGroupSize = 256;
constexpr int kGroupColumns = 1024;
// Bands bound the memory. Ones that fit a CPU's cache are no quicker.
constexpr int64_t kBandBytes = 256 << 20;

ProgramSpec ScoringProgram(const DeviceTraits& device, bool is_exact, bool is_direct) {
  std::vector<std::string> files = {is_exact ? "template/exact_types.cl" : "template/real_types.cl",
                                    "template/total.cl", "template/score.cl"};
  if (is_exact) {
    files.insert(files.end(), {is_direct ? "template/exact_long.cl" : "template/exact_double.cl",
                               "template/exact_scores.cl"});
  } else {
    files.insert(files.end(), {"template/moments.cl", "template/lanes_four.cl",
                               "template/variance_planes.cl", "template/real_scores.cl"});
  }
  return ProgramOf(device, std::move(files), kGroupSize, {Define("GROUP_COLUMNS", kGroupColumns)});
}

// What scoring one window from its pixels costs, as a number of them.
int64_t PixelsToRescore(const Inputs& inputs) {
  constexpr int kOverhead = 64;
  return inputs.pattern.height() * inputs.pattern.spec.row_elements() + kOverhead;
}

// Rescoring is left out of a plan's work, since few images need any. So it is limited to about a
// hundred times the rest, lest an image's values alone could hold a device for minutes.
int MostDoubts(const Inputs& inputs) {
  if (inputs.is_exact()) return 0;
  const int64_t elements = inputs.image.height() * inputs.image.spec.row_elements();
  const int64_t affordable = std::max<int64_t>(256 * elements, 1 << 24) / PixelsToRescore(inputs);
  return Narrow(
      std::min(affordable, int64_t{inputs.positions().width} * inputs.positions().height));
}

// Plans one map, in bands of rows whose intermediate results take turns in the same memory.
class ScorePlanner {
 public:
  ScorePlanner(PlanBuilder& plan, const Inputs& inputs, Method method)
      : plan_(plan),
        inputs_(inputs),
        method_(method),
        is_direct_(PrefersDirect(plan.device(), inputs)),
        program_(ScoringProgram(plan.device(), inputs.is_exact(), is_direct_)),
        map_{plan.NewTensor(
                 {ElementType::kFloat32, {inputs.positions().height, inputs.positions().width}}),
             plan.NewTensor({ElementType::kUint8, {sizeof(Findings)}})},
        profile_(plan.NewBuffer(kProfileBytes)),
        most_doubts_(MostDoubts(inputs)),
        doubts_(plan.NewBuffer(int64_t{2} * most_doubts_ * SizeOf(ElementType::kInt32))) {}

  ScoreMap Run() {
    Profile();
    std::optional<FftPlanner> fft;
    if (!is_direct_) fft.emplace(plan_, inputs_, inputs_.is_exact() ? Address() : profile_);
    const int band_rows = BandRows(fft ? fft->tile_rows() : 1);
    const int rows = map_.scores.height();
    // Under a mask, the windows' own sums are correlations too.
    const WindowSums correlated =
        inputs_.mask ? WindowSums{centres(), needs_squares()} : WindowSums{};
    for (int first_row = 0; first_row < rows; first_row += band_rows) {
      const Inputs band = inputs_.Band(first_row, std::min(band_rows, rows - first_row));
      ScoresTask task = TaskOf(
          band, first_row, fft ? fft->Plan(band, correlated) : PlanDirect(plan_, band, correlated));
      if (!inputs_.is_exact()) {
        const WindowVariances variances = PlanVariances(plan_, band, centres());
        task.at.variance_means = variances.means;
        task.at.variance_squares = variances.squares;
        task.variances = variances.layout;
      } else if (!inputs_.mask) {
        AddTables(band, task);
      }
      plan_.AddLaunch(Kernel("scores"), task, task.rows * DivideUp(task.width, kGroupColumns));
    }
    if (!inputs_.is_exact()) Rescore();
    return map_;
  }

 private:
  bool centres() const { return method_.sum == kSumOfCentredProducts; }
  // Real sums always have them, to tell which scores are in doubt.
  bool needs_squares() const {
    return method_.is_normed != 0 || method_.sum == kSumOfDifferences || !inputs_.is_exact();
  }

  KernelSpec Kernel(absl::string_view stage) const {
    return {program_, absl::StrCat("template_", inputs_.is_exact() ? "exact_" : "real_", stage)};
  }

  int BandRows(int multiple) const {
    const int64_t bytes_per_element = inputs_.is_exact() && !inputs_.mask ? 32 : 80;
    const int64_t bytes = std::min(kBandBytes, plan_.device().max_workspace_bytes / 4);
    // Even a narrow image has whole tiles.
    const int64_t row_elements = std::max<int64_t>(inputs_.image.spec.row_elements(), 128);
    const int64_t rows = bytes / bytes_per_element / row_elements;
    // Neighbouring bands both read the rows where they overlap.
    const int64_t wanted = std::max<int64_t>(rows, inputs_.pattern.height());
    return Narrow(std::max<int64_t>(wanted / multiple, 1) * multiple);
  }

  void Profile() {
    constexpr int kStripRows = kGroupSize / 32;
    const int64_t strips = DivideUp(inputs_.pattern.height(), kStripRows);
    const int64_t surveys = strips * inputs_.channels();
    const ProfileTask task{
        .at = {inputs_.pattern.address, inputs_.mask_address(),
               plan_.NewBuffer(surveys * kSurveyBytes), profile_, map_.findings.address},
        .pattern = PixelsOf(inputs_.pattern),
        .mask = PixelsOf(inputs_.mask),
        .method = method_,
        .strips = Narrow(strips),
        .most_doubts = most_doubts_};
    plan_.AddLaunch(Kernel("survey"), task, surveys);
    plan_.AddLaunch(Kernel("profile"), task, 1);
  }

  ScoresTask TaskOf(const Inputs& band, int first_row, const Correlations& found) const {
    return {.at = {.products = found.products,
                   .squares = found.squares,
                   .sums = found.sums,
                   .weighted_sums = found.weighted_sums,
                   .largest = found.largest,
                   .doubts = doubts_,
                   .findings = map_.findings.address,
                   .profile = profile_,
                   .scores = map_.scores.address},
            .method = method_,
            .width = map_.scores.width(),
            .rows = band.positions().height,
            .first_row = first_row,
            .scores_pitch = map_.scores.pitch(),
            .pattern_width = band.pattern.width(),
            .pattern_height = band.pattern.height(),
            .channels = band.channels(),
            .plane_pitch = found.pitch,
            .grid = found.grid};
  }

  void AddTables(const Inputs& band, ScoresTask& task) {
    const integral::SummedImage image(band.image, {0, 0, band.image.width(), band.image.height()});
    if (centres()) {
      const DeviceTensor table =
          integral::PlanTable(plan_, image, integral::TableKind::kSum, ElementType::kInt32);
      task.at.sum_table = table.address;
      task.sum_table_pitch = table.pitch();
    }
    if (needs_squares()) {
      const DeviceTensor table =
          integral::PlanTable(plan_, image, integral::TableKind::kSquaredSum,
                              is_direct_ ? ElementType::kInt64 : ElementType::kFloat64);
      task.at.square_table = table.address;
      task.square_table_pitch = table.pitch();
    }
  }

  void Rescore() {
    constexpr int64_t kMostPixelsPerWorker = 1 << 24;
    const int workers =
        std::max(WorkersFor(plan_.device(), most_doubts_),
                 Narrow(most_doubts_ * PixelsToRescore(inputs_) / kMostPixelsPerWorker));
    plan_.AddLaunch(
        {program_, "template_rescore"},
        RescoreTask{.at = {inputs_.image.address, inputs_.pattern.address, inputs_.mask_address(),
                           doubts_, map_.findings.address, map_.scores.address},
                    .image = PixelsOf(inputs_.image),
                    .pattern = PixelsOf(inputs_.pattern),
                    .mask = PixelsOf(inputs_.mask),
                    .method = method_,
                    .scores_pitch = map_.scores.pitch(),
                    .workers = workers},
        workers);
  }

  PlanBuilder& plan_;
  const Inputs inputs_;
  const Method method_;
  const bool is_direct_;
  const ProgramSpec program_;
  const ScoreMap map_;
  const Address profile_;
  const int most_doubts_;
  const Address doubts_;
};

}  // namespace

ScoreMap PlanScores(PlanBuilder& plan, const Inputs& inputs, Method method) {
  return ScorePlanner(plan, inputs, method).Run();
}

}  // namespace ocula::engine::templates
