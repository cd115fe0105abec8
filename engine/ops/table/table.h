// Scan, ordered compaction, sort and gather, for tensors that may be counted. No order depends on
// timing. Each function takes a list, whose members share its launches.
#pragma once

#include <vector>

#include "engine/core/job.h"

namespace ocula::engine::table {

// Tensors with a row each for the same things.
using Columns = std::vector<DeviceTensor>;

// For each int32 list, the sum of the values before each one. The total must fit int32.
struct Scan {
  DeviceTensor starts;
  Address total;
};
std::vector<Scan> PlanScans(PlanBuilder& plan, const std::vector<DeviceTensor>& lists);

// For each int32 list of 0 and 1, the indices of the ones, in order and counted.
std::vector<DeviceTensor> PlanCompactions(PlanBuilder& plan,
                                          const std::vector<DeviceTensor>& flags);

// The lowest `most` of some int64 keys, compared as unsigned. Equal keys keep their order.
struct Sort {
  DeviceTensor keys;
  int64_t most = Limits::kHighestCount;  // At least 1.
};
struct Sorted {
  DeviceTensor keys;
  DeviceTensor order;  // The index that each had.
};
std::vector<Sorted> PlanSorts(PlanBuilder& plan, const std::vector<Sort>& sorts);

// The rows of the columns that `order` lists, with its count. A result has under 2^31 elements.
struct Gather {
  DeviceTensor order;
  Columns columns;
};
std::vector<Columns> PlanGathers(PlanBuilder& plan, const std::vector<Gather>& gathers);

std::vector<KnownAnswer> KnownAnswers();

}  // namespace ocula::engine::table
