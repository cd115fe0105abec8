#include "common/bulk_copy.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "common/parallel_for.h"

namespace ocula {
namespace {

constexpr size_t kMostInMove = 128 << 10;
constexpr size_t kLeastToBypassCache = 1'000'000;

// An ordinary store first reads the line that it overwrites. memcpy avoids that only for a single
// copy far larger than these.
void CopyPastCache(std::byte* target, std::span<const std::byte> source) {
  size_t done = 0;
#ifdef __SSE2__
  constexpr size_t kLine = 64;
  done = std::min(-reinterpret_cast<uintptr_t>(target) % kLine, source.size());
  std::memcpy(target, source.data(), done);
  // NOLINTBEGIN(portability-simd-intrinsics)
  for (const size_t end = source.size() - (source.size() - done) % kLine; done < end;
       done += sizeof(__m128i)) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(target + done),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(&source[done])));
  }
  _mm_sfence();
  // NOLINTEND(portability-simd-intrinsics)
#endif
  std::ranges::copy(source.subspan(done), target + done);
}

}  // namespace

void BulkCopy::Add(std::byte* target, std::span<const std::byte> source) {
  bytes_ += source.size();
  for (size_t at = 0; at < source.size(); at += kMostInMove) {
    moves_.push_back({target + at, source.subspan(at, std::min(kMostInMove, source.size() - at))});
  }
}

void BulkCopy::Run() const {
  if (bytes_ < kLeastToBypassCache) {
    for (const auto& [target, source] : moves_) std::ranges::copy(source, target);
    return;
  }
  const auto copy = [this](size_t i) { CopyPastCache(moves_[i].target, moves_[i].source); };
  ParallelFor(moves_.size(), WorkersFor(bytes_), copy);
}

}  // namespace ocula
