#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace ocula::codecs {

// The offset of each page's directory. There is at least one. Thread-safe.
absl::StatusOr<std::vector<uint64_t>> FindTiffPages(absl::string_view bytes);

}  // namespace ocula::codecs
