#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/core/plan.h"
#include "ocula/cascade_options.h"

namespace ocula::engine::cascade {

#include "kernels/cascade/tasks.inc"

// A cascade that has passed every check, laid out for the kernels. It is immutable, so any threads
// may share it.
class CheckedCascade {
 public:
  // INVALID_ARGUMENT names the first field that is wrong.
  static absl::StatusOr<CheckedCascade> From(const CascadeModel& model);

  Size window() const { return window_; }
  bool is_lbp() const { return is_lbp_; }
  bool has_tilted_features() const { return has_tilted_features_; }
  int node_count() const { return static_cast<int>(nodes_.size()); }
  const std::vector<VotingStage>& stages() const { return stages_; }
  // For tables whose rows are `pitch` apart. All the roots come first.
  std::vector<TreeNode> NodesFor(int pitch) const;
  // Roughly the memory that it holds.
  int64_t bytes() const;

 private:
  CheckedCascade() = default;
  void AddStage(const CascadeModel& model, const CascadeModel::Stage& stage);

  Size window_;
  bool is_lbp_ = false;
  bool has_tilted_features_ = false;
  std::vector<VotingStage> stages_;
  // For a pitch that no window's width reaches, so that an offset's row can be told from it.
  std::vector<TreeNode> nodes_;
};

}  // namespace ocula::engine::cascade
