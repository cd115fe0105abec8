#pragma once

#include <deque>
#include <map>

#include "engine/core/plan.h"

namespace ocula::engine {

// Which programs one device has, and which are to be built next: what jobs wait for, oldest
// request first, and then what only warm-up wants.
//
// A request outlives the job that made it, so a caller whose deadline is shorter than the build
// succeeds on a later try. The set of programs is finite, which bounds it. Not thread-safe.
class BuildQueue {
 public:
  // With several builders, warm-up leaves one free.
  explicit BuildQueue(int builders = 1) : builders_(builders) {}

  bool IsBuilt(const Plan& plan) const;
  // Queues those of the plan's programs that are not built, being built or queued.
  void Request(const Plan& plan);
  void RequestInBackground(const Plan& plan);

  bool CanTake() const;
  // The caller builds it, and then calls one of the two below.
  ProgramSpec Take();
  void MarkBuilt(const ProgramSpec& program);
  // The next request tries again.
  void Forget(const ProgramSpec& program);

  int built() const;
  // Built, being built and queued.
  int size() const { return static_cast<int>(is_built_.size()); }

 private:
  // Unlike Key(), it allocates nothing, and every job is looked up.
  struct Order {
    bool operator()(const ProgramSpec& a, const ProgramSpec& b) const;
  };

  int builders_;
  int building_ = 0;
  std::map<ProgramSpec, bool, Order> is_built_;
  std::deque<ProgramSpec> queued_;
  std::deque<ProgramSpec> background_;
};

}  // namespace ocula::engine
