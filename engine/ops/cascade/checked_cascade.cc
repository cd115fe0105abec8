#include "engine/ops/cascade/checked_cascade.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "engine/core/arithmetic.h"
#include "engine/ops/cascade/validation.h"

namespace ocula::engine::cascade {
namespace {

constexpr int kNominalPitch = 4 * kMaxWindowSide;
// OpenCV's allowance for rounding, since a threshold is exactly the sum of some training window.
constexpr float kStageSlack = 1e-5F;

WeightedBox BoxOf(const CascadeModel::Rectangle& rectangle, bool tilted) {
  const auto [x, y, width, height] = rectangle.area;
  return {.corner = y * kNominalPitch + x,
          .across = width * (tilted ? kNominalPitch + 1 : 1),
          .down = height * (tilted ? kNominalPitch - 1 : kNominalPitch),
          .weight = rectangle.weight};
}

// The power of two that makes a stage's votes the largest integers whose sum is never a link.
double VoteScale(const CascadeModel::Stage& stage) {
  double greatest_sum = 0;
  for (const CascadeModel::Tree& tree : stage.trees) {
    const auto [least, most] = std::ranges::minmax(tree.leaves);
    greatest_sum += std::max(-least, most);
  }
  int exponent = 0;
  std::frexp(greatest_sum, &exponent);
  return std::ldexp(kLeastLink / 2, -exponent);
}

}  // namespace

absl::StatusOr<CheckedCascade> CheckedCascade::From(const CascadeModel& model) {
  if (absl::Status status = ValidateCascade(model); !status.ok()) return status;
  CheckedCascade cascade;
  cascade.window_ = model.window;
  cascade.is_lbp_ = model.feature_type == CascadeModel::FeatureType::kLbp;
  size_t roots = 0;
  for (const CascadeModel::Stage& stage : model.stages) roots += stage.trees.size();
  cascade.nodes_.resize(roots);
  for (const CascadeModel::Stage& stage : model.stages) cascade.AddStage(model, stage);
  return cascade;
}

void CheckedCascade::AddStage(const CascadeModel& model, const CascadeModel::Stage& stage) {
  const double scale = VoteScale(stage);
  const int first = stages_.empty() ? 0 : stages_.back().end;
  const double threshold = std::ceil((stage.threshold - kStageSlack) * scale);
  stages_.push_back({first, first + Narrow(std::ssize(stage.trees)),
                     static_cast<int>(std::clamp<double>(threshold, -kLeastLink, kLeastLink))});

  int root = first;
  for (const CascadeModel::Tree& tree : stage.trees) {
    // The nodes below the root go to the end, in order.
    const int before_second = node_count() - 1;
    const auto branch = [&](int child) {
      if (child > 0) return kLinkToFirst - (before_second + child);
      return static_cast<int>(std::lrint(tree.leaves[-child] * scale));
    };
    for (const CascadeModel::Node& node : tree.nodes) {
      const auto& [rectangles, tilted] = model.features[node.feature];
      TreeNode& placed = &node == tree.nodes.data() ? nodes_[root++] : nodes_.emplace_back();
      placed = {.left = branch(node.left),
                .right = branch(node.right),
                .flags = (tilted ? kIsTilted : 0) | (rectangles.size() > 2 ? kHasThirdBox : 0) |
                         (node.left > 0 || node.right > 0 ? kHasLinks : 0)};
      if (is_lbp_) {
        placed.test.lbp = {.cell = BoxOf(rectangles[0], /*tilted=*/false)};
        std::ranges::copy(node.subset, placed.test.lbp.subset);
        continue;
      }
      placed.test.haar.threshold = node.threshold;
      for (size_t i = 0; i < rectangles.size(); ++i)
        placed.test.haar.boxes[i] = BoxOf(rectangles[i], tilted);
      has_tilted_features_ |= tilted;
    }
  }
}

std::vector<TreeNode> CheckedCascade::NodesFor(int pitch) const {
  const auto move = [pitch](int& offset) {
    offset += (offset + kNominalPitch / 2) / kNominalPitch * (pitch - kNominalPitch);
  };
  std::vector<TreeNode> nodes = nodes_;
  for (TreeNode& node : nodes) {
    for (WeightedBox& box : is_lbp_ ? std::span(&node.test.lbp.cell, 1)
                                    : std::span<WeightedBox>(node.test.haar.boxes)) {
      move(box.corner);
      move(box.across);
      move(box.down);
    }
  }
  return nodes;
}

int64_t CheckedCascade::bytes() const {
  return static_cast<int64_t>(sizeof *this + nodes_.capacity() * sizeof(TreeNode) +
                              stages_.capacity() * sizeof(VotingStage));
}

}  // namespace ocula::engine::cascade
