#include "common/huge_pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <memory>

namespace ocula {

void PreferHugePages(void* block, int64_t bytes) {
  // malloc may keep a smaller block for reuse, and the advice would then outlive it.
  constexpr int64_t kLeastAlwaysUnmapped = 32 << 20;
  if (bytes < kLeastAlwaysUnmapped) return;
  const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  auto length = static_cast<size_t>(bytes);
  std::align(page, page, block, length);
  madvise(block, length / page * page, MADV_HUGEPAGE);  // A refusal costs only speed.
}

}  // namespace ocula
