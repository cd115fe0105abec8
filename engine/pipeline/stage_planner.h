// Planning one job of a pipeline.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "engine/pipeline/graph.h"

namespace ocula::engine {

// A Value that a job left on a device.
struct KeptValue {
  TensorSpec spec;
  std::vector<ResidentTensor> parts;
  bool is_counted = false;  // The last part is then the count of the others.
};

// One for each of a graph's slots, or none at all.
using KeptValues = std::vector<KeptValue>;

inline bool Has(const KeptValues& values, size_t slot) {
  return slot < values.size() && !values[slot].parts.empty();
}

// Null if there is nothing.
const Device* DeviceOf(const KeptValues& values);

// What a stream's frames leave for the next.
struct StreamState {
  const Device* device() const {
    const Device* holder = DeviceOf(constants);
    return holder != nullptr ? holder : DeviceOf(previous);
  }

  KeptValues constants;
  KeptValues previous;
  std::vector<TensorSpec> previous_inputs;  // Empty until a frame has been good.
  std::map<size_t, Scale> scales;           // By node, once its frames have settled one.
};

// Each Value::reduction that is not 1, by its input's name.
using Reductions = std::map<std::string, int>;

struct StageSources {
  std::shared_ptr<const Graph> graph;
  Stage stage = Stage::kAlone;
  std::vector<std::optional<Tensor>> inputs;  // For each slot.
  KeptValues kept;                            // By this frame's first job.
  StreamState state;
  Reductions reductions;
};

// Which slots a job's results belong to.
struct Manifest {
  struct KeptSlot {
    size_t slot = 0;
    TensorSpec spec;
    bool is_counted = false;
    std::vector<Kept> parts;
  };

  struct Fetched {
    size_t slot = 0;
    int parts = 0;
  };

  struct UsedScale {
    size_t node = 0;
    Scale scale;
    bool is_fetched = false;  // Its numbers then follow all the other downloads.
  };

  std::vector<KeptSlot> kept;
  std::vector<Fetched> fetched;  // In the order of the job's downloads.
  std::vector<UsedScale> scales;
};

// With `checks_next`, it also fails if the frame's second job would be refused.
absl::StatusOr<Manifest> PlanStage(PlanBuilder& plan, const StageSources& sources,
                                   bool checks_next);

}  // namespace ocula::engine
