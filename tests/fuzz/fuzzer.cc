// libFuzzer's entry points: ocula-fuzz --method=NAME [libFuzzer's arguments].
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <iostream>

#include "absl/strings/str_join.h"
#include "tests/fuzz/mutate.h"
#include "tests/fuzz/targets.h"

namespace {

std::string method;

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  const std::vector<std::string> targets = ocula::fuzz::Targets();
  for (const std::string& target : targets) {
    if (std::count(*argv, *argv + *argc, "--method=" + target) > 0) method = target;
  }
  if (!method.empty()) return 0;
  std::cerr << "give --method=" << absl::StrJoin(targets, "|") << "\n";
  std::exit(EXIT_FAILURE);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  ocula::fuzz::RunTarget(method, {data, data + size}).IgnoreError();
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  const std::string changed = ocula::fuzz::Mutate(method, {data, data + size}, seed);
  if (changed.empty() || changed.size() > max_size) return size;
  std::ranges::copy(changed, data);
  return changed.size();
}
