#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <span>
#include <thread>
#include <utility>
#include <vector>

#include "absl/synchronization/mutex.h"

namespace ocula {

// Copies that are made together. Megabytes take one core longer than a GPU takes to compute on
// them, so they are shared among a few threads, and bypass the cache. Not thread-safe.
class BulkCopy {
 public:
  // Both must last until Run() returns.
  void Add(std::byte* target, std::span<const std::byte> source);
  void Run() const;

 private:
  struct Move {
    std::byte* target;
    std::span<const std::byte> source;
  };

  std::vector<Move> moves_;
  size_t bytes_ = 0;
};

// Runs copies on a thread of its own while its owner gets the next ones ready. They are all done
// when it is destroyed. Not thread-safe.
class BackgroundCopier {
 public:
  // With no thread, Run() itself copies.
  explicit BackgroundCopier(bool has_thread);
  BackgroundCopier(const BackgroundCopier&) = delete;
  BackgroundCopier& operator=(const BackgroundCopier&) = delete;
  ~BackgroundCopier();

  // `sources` is let go once the copy is done.
  void Run(BulkCopy copy, std::shared_ptr<const void> sources);

 private:
  bool HasNews() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void CopyUntilClosed();

  absl::Mutex mutex_;
  std::deque<std::pair<BulkCopy, std::shared_ptr<const void>>> waiting_ ABSL_GUARDED_BY(mutex_);
  bool closed_ ABSL_GUARDED_BY(mutex_) = false;
  std::jthread thread_;
};

}  // namespace ocula
