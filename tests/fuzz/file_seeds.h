// Small valid files of each format, for fuzzing to start from.
#pragma once

#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace ocula::fuzz {

using Seeds = std::vector<std::string>;

Seeds PngSeeds();
Seeds JpegSeeds();
Seeds TiffSeeds();
Seeds WebpSeeds();
Seeds GifSeeds();
Seeds BmpSeeds();
Seeds PnmSeeds();
Seeds NpySeeds();
Seeds FloSeeds();
Seeds VecsSeeds();
Seeds RectangleSeeds();
Seeds PipelineSeeds();

// With every chunk's checksum made right, or no mutation would get past them.
std::string WithPngChecksums(absl::string_view file);

}  // namespace ocula::fuzz
