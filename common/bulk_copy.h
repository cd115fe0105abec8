#pragma once

#include <cstddef>
#include <span>
#include <vector>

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

}  // namespace ocula
