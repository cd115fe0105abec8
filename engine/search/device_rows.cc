#include "engine/search/device_rows.h"

#include <algorithm>

#include "common/status.h"
#include "engine/search/descriptors.h"

namespace ocula::engine {

void StagedRows::Place(PlanBuilder& plan, match::Packer* packer) {
  size_t index = 0;
  for (auto& [segment, rows] : placed_) {
    rows = lease_ ? match::PackedRows::In(plan.Use((*lease_)[index]), metric_)
                  : packer->Pack(plan.Upload(uploads_[index]));
    ++index;
  }
}

std::vector<match::RowRun> StagedRows::RunsOf(Extent extent) const {
  std::vector<match::RowRun> runs;
  while (extent.first < extent.end) {
    const size_t segment = layout_->SegmentAt(extent.first);
    const Extent whole = layout_->ExtentOfSegment(segment);
    const int count = std::min(extent.end, whole.end) - extent.first;
    runs.push_back({placed_.at(segment).Slice(extent.first - whole.first, count), extent.first});
    extent.first += count;
  }
  return runs;
}

std::vector<size_t> DeviceRows::SegmentsOf(Extent extent) const {
  std::vector<size_t> segments;
  while (extent.first < extent.end) {
    segments.push_back(train_.layout->SegmentAt(extent.first));
    extent.first = train_.layout->ExtentOfSegment(segments.back()).end;
  }
  return segments;
}

int64_t DeviceRows::budget() const {
  // An uploaded segment is in the workspace twice, and the search needs room too.
  return train_.cache != nullptr ? train_.cache->BudgetOf(runner_.device())
                                 : runner_.traits().max_workspace_bytes / 4;
}

SegmentCache::Wanted DeviceRows::WantedFor(size_t segment) const {
  const auto& shared = train_.layout->segments()[segment];
  return {shared, metric_.form(), match::PackedRows::SpecOf(metric_, shared->rows()).bytes()};
}

bool DeviceRows::IsOnDevice(size_t segment) const {
  return train_.cache != nullptr && train_.cache->Holds(runner_.device(), WantedFor(segment));
}

absl::StatusOr<Tensor> DeviceRows::Read(const Segment& segment) const {
  OCULA_ASSIGN_OR_RETURN(const Tensor rows, train_.Read(segment.pieces(), metric_.type()));
  return metric_.takes_directions() ? Directions(rows) : rows;
}

absl::StatusOr<ResidentTensor> DeviceRows::Load(const Segment& segment) const {
  // A segment's size follows the device's memory, so one that the host's limit could never hold
  // is read all the same.
  const absl::StatusOr<Lease> reserved =
      runner_.context().ReserveResult(match::PackedRows::SpecOf(metric_, segment.rows()).bytes());
  if (absl::IsUnavailable(reserved.status())) return reserved.status();
  OCULA_ASSIGN_OR_RETURN(const Tensor rows, Read(segment));
  OCULA_ASSIGN_OR_RETURN(const JobResult result, runner_.Run([&](PlanBuilder& plan) {
    plan.Keep(match::Packer(plan, metric_).PackTensor(plan.Upload(rows)));
    return absl::OkStatus();
  }));
  return result.kept[0];
}

absl::StatusOr<StagedRows> DeviceRows::Stage(const std::set<size_t>& segments) const {
  StagedRows staged(*train_.layout, metric_);
  std::vector<SegmentCache::Wanted> wanted;
  for (const size_t segment : segments) {
    staged.placed_[segment] = {};
    wanted.push_back(WantedFor(segment));
  }
  if (train_.cache != nullptr) {
    const auto load = [this](const Segment& segment) { return Load(segment); };
    OCULA_ASSIGN_OR_RETURN(staged.lease_, train_.cache->Acquire(runner_.device(), wanted, load));
    return staged;
  }
  for (const SegmentCache::Wanted& each : wanted) {
    OCULA_ASSIGN_OR_RETURN(staged.uploads_.emplace_back(), Read(*each.segment));
  }
  return staged;
}

}  // namespace ocula::engine
