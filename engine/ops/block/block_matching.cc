#include "engine/ops/block/block_matching.h"

#include <algorithm>
#include <cmath>

#include "engine/core/arithmetic.h"
#include "engine/core/checks.h"

namespace ocula::engine::block {
namespace {

#include "kernels/block/tasks.inc"

// generated: most BlockFlowOptions.block kMaxBlockSide
inline constexpr int kMaxBlockSide = 128;
// end generated
constexpr int kGroupSize = 128;
constexpr int kRun = 11;
constexpr int kSmallSide = 32;
constexpr double kAcceptLevel = 2;
constexpr double kEscapeLevel = 128;

bool IsSmall(Size block) { return std::max(block.width, block.height) <= kSmallSide; }

// As many blocks as a group has local memory for.
int MostTeams(Size block) { return IsSmall(block) ? 8 : 1; }

KernelSpec KernelFor(const DeviceTraits& device, Size block) {
  if (device.kernels == DeviceKind::kCpu) {
    return {
        {{"block/tasks.inc", "block/search.cl", "block/distances.cl", "block/match_strips.cl"}, 1},
        "block_match_strips"};
  }
  // Portable kernels hold a word in four registers.
  const int chunk = device.has_ptx && block.height % 16 == 0 ? 16 : 4;
  return {{{device.has_ptx ? "common/bytes_ptx.cl" : "common/bytes_portable.cl", "block/tasks.inc",
            "block/search.cl", "block/match_tiles.cl"},
           kGroupSize,
           {Define("RUN", kRun), Define("MAX_SIDE", IsSmall(block) ? kSmallSide : kMaxBlockSide),
            Define("MAX_TEAMS", MostTeams(block)), Define("CHUNK", chunk)}},
          "block_match_tiles"};
}

// The blocks in each group that leave the fewest work-items idle, while there are groups enough.
int TeamsFor(const DeviceTraits& device, const BlockFlowOptions& options, int blocks) {
  if (device.kernels == DeviceKind::kCpu) return 1;
  constexpr int kGroupsForUnit = 8;
  const int64_t runs =
      (2 * options.max_range.width + 1) * DivideUp(2 * options.max_range.height + 1, kRun);
  // Starting and ending a search take about half a turn.
  const auto turns_for_block = [runs](int teams) {
    return (static_cast<double>(DivideUp(runs, kGroupSize / teams)) + 0.5) / teams;
  };
  const int most =
      std::min(MostTeams(options.block), blocks / device.compute_units / kGroupsForUnit);
  int best = 1;
  for (int teams = 2; teams <= most; ++teams) {
    // More teams make a longer group, which a slice cannot cut short, so they must earn that.
    if (turns_for_block(teams) < 0.95 * turns_for_block(best)) best = teams;
  }
  return best;
}

class BlockMatching final : public flow::FlowMethod {
 public:
  explicit BlockMatching(const BlockFlowOptions& options) : options_(options) {}

  absl::Status CheckOptions(const FlowResultOptions& result) const override {
    if (result.confidence)
      return Invalid("result.confidence is for Farneback's method; ask for result.cost");
    return CheckRanges(options_, "options.");
  }

  absl::Status CheckFrame(const PlanBuilder& plan, absl::string_view field,
                          const TensorSpec& frame) const override {
    OCULA_RETURN_IF_ERROR(CheckVideoFrame(plan, field, frame, {ElementType::kUint8}));
    if (frame.columns() >= options_.block.width && frame.rows() >= options_.block.height)
      return absl::OkStatus();
    return Invalid(field, " is ", frame.columns(), "x", frame.rows(),
                   "; it must be at least options.block, which is ", options_.block.width, "x",
                   options_.block.height);
  }

  std::optional<double> intensity_scale() const override {
    return options_.accept_level || options_.escape_level ? std::optional(1.0) : std::nullopt;
  }
  ChannelOrder channel_order() const override { return options_.channel_order; }

  flow::FieldLayout LayoutFor(Size frame) const override {
    return {frame, options_.block, options_.shift};
  }

  std::vector<flow::PreparedFrame> Prepare(PlanBuilder& /*plan*/,
                                           const std::vector<DeviceTensor>& frames) const override {
    std::vector<flow::PreparedFrame> prepared;
    prepared.reserve(frames.size());
    for (const DeviceTensor& frame : frames) prepared.push_back({frame});
    return prepared;
  }

  flow::FlowField Compare(PlanBuilder& plan, Size frame, const flow::PreparedFrame& first,
                          const flow::PreparedFrame& second,
                          const std::optional<DeviceTensor>& initial, Address scale,
                          bool /*with_confidence*/) const override {
    const auto [columns, rows] = LayoutFor(frame).size();
    const DeviceTensor flow = plan.NewTensor({ElementType::kFloat32, {rows, columns, 2}});
    const DeviceTensor costs = plan.NewTensor({ElementType::kInt32, {rows, columns}});
    const double area = options_.block.width * options_.block.height;
    const int offsets = (2 * options_.max_range.width + 1) * (2 * options_.max_range.height + 1);
    const double work_per_pixel = plan.device().kernels == DeviceKind::kCpu ? 0.25 : 1.5;
    plan.AddWork((work_per_pixel * area + 30) * offsets * columns * rows);
    const int teams = TeamsFor(plan.device(), options_, columns * rows);
    plan.AddLaunch(KernelFor(plan.device(), options_.block),
                   BlockTask{.at = {first[0].address, second[0].address,
                                    initial ? initial->address : Address(), flow.address,
                                    costs.address, scale},
                             .width = frame.width,
                             .height = frame.height,
                             .frame_pitch = first[0].pitch(),
                             .columns = columns,
                             .flow_pitch = flow.pitch() / 2,
                             .costs_pitch = costs.pitch(),
                             .block_width = options_.block.width,
                             .block_height = options_.block.height,
                             .shift_x = options_.shift.width,
                             .shift_y = options_.shift.height,
                             .range_x = options_.max_range.width,
                             .range_y = options_.max_range.height,
                             .blocks = columns * rows,
                             .team = kGroupSize / teams,
                             .levels = LevelsFor(area),
                             .mask_levels = LevelsFor(area / 255)},
                   DivideUp(int64_t{columns} * rows, teams));
    return {.flow = flow, .cost = costs};
  }

 private:
  double accept_level() const { return options_.accept_level.value_or(kAcceptLevel); }
  double escape_level() const { return options_.escape_level.value_or(kEscapeLevel); }

  // `unit` is a block's cost when its mean difference is one level.
  BlockLevels LevelsFor(double unit) const {
    return {.start_accepted_up_to = static_cast<int>(accept_level() * unit),
            .accepted_below = static_cast<int>(std::ceil(accept_level() * unit)),
            .escape_above = static_cast<int>(escape_level() * unit)};
  }

  const BlockFlowOptions options_;
};

}  // namespace

std::shared_ptr<const flow::FlowMethod> MakeFlowMethod(const BlockFlowOptions& options) {
  return std::make_shared<BlockMatching>(options);
}

}  // namespace ocula::engine::block
