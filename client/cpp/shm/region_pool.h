#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "client/cpp/shm/shared_region.h"

namespace ocula {

// A client's regions, which it makes as they are needed and in proportion to the need. Thread-safe.
class RegionPool {
 public:
  struct Range {
    std::shared_ptr<SharedRegion> region;  // In use, or null if there is no range.
    int64_t start = 0;
    int64_t end = 0;
  };

  // Asks the server over gRPC, and gives up at the time given.
  using OfferAsker = std::function<absl::StatusOr<v1::OfferSharedMemoryResponse>(absl::Time)>;

  // With no path, it finds the socket by asking.
  RegionPool(std::string socket_path, OfferAsker ask)
      : socket_path_(std::move(socket_path)), ask_(std::move(ask)) {}
  RegionPool(const RegionPool&) = delete;
  RegionPool& operator=(const RegionPool&) = delete;
  ~RegionPool();

  // It leaves a call at least half of the time to its `deadline`. Only a path that was given, and
  // has never answered, is an error.
  absl::StatusOr<Range> Allocate(int64_t size, absl::Time deadline);
  // Where the server can read the tensor as it lies.
  Range Find(const Tensor& tensor);

 private:
  Range Take(int64_t size);
  // These two need `growing_`.
  int64_t RetireIdleAndChooseSize(int64_t need);
  absl::Status Grow(int64_t need, absl::Time until);

  const std::string socket_path_;
  const OfferAsker ask_;

  std::mutex mutex_;
  std::vector<std::shared_ptr<SharedRegion>> regions_;

  std::mutex growing_;
  bool has_reached_server_ = false;
  absl::Time next_try_ = absl::InfinitePast();
};

}  // namespace ocula
