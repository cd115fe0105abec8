// Brings a train set's rows to a device: from the cache, or else with the job that searches them.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <vector>

#include "engine/ops/match/packed_rows.h"
#include "engine/search/job_runner.h"
#include "engine/search/train_set.h"

namespace ocula::engine {

// The segments that one job reads. Cached ones cannot be evicted while it lives.
class StagedRows {
 public:
  // Makes the segments part of the plan. Only a train set without a cache needs a packer.
  void Place(PlanBuilder& plan, match::Packer* packer = nullptr);
  // After Place(): the extent, cut where segments end.
  std::vector<match::RowRun> RunsOf(Extent extent) const;

  const SegmentCache::Lease& lease() const { return lease_; }

 private:
  friend class DeviceRows;

  StagedRows(const Layout& layout, const match::Metric& metric)
      : layout_(&layout), metric_(metric) {}

  const Layout* layout_;
  match::Metric metric_;
  std::map<size_t, match::PackedRows> placed_;  // By segment, in the order of one of the two below.
  SegmentCache::Lease lease_;
  std::vector<Tensor> uploads_;
};

// For one thread. Its arguments must outlive it.
class DeviceRows {
 public:
  DeviceRows(const TrainSet& train, const match::Metric& metric, JobRunner& runner)
      : train_(train), metric_(metric), runner_(runner) {}

  // The segments that have rows in the extent.
  std::vector<size_t> SegmentsOf(Extent extent) const;
  int64_t BytesOf(size_t segment) const { return WantedFor(segment).bytes; }
  // The most that one job's segments may take.
  int64_t budget() const;
  bool IsOnDevice(size_t segment) const;

  absl::StatusOr<StagedRows> Stage(const std::set<size_t>& segments) const;

 private:
  SegmentCache::Wanted WantedFor(size_t segment) const;
  absl::StatusOr<Tensor> Read(const Segment& segment) const;
  absl::StatusOr<ResidentTensor> Load(const Segment& segment) const;

  const TrainSet& train_;
  const match::Metric metric_;
  JobRunner& runner_;
};

}  // namespace ocula::engine
