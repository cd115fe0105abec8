// Sparse TIFF files, as GDAL writes them: a strip or tile that has no data is left out.
#pragma once

#include <cstdint>
#include <span>

#include "common/codecs/tiff_file.h"

namespace ocula::codecs {

bool IsMissing(const TiffFile& file, uint32_t block);
// Whether any block of the page is.
bool IsSparse(const TiffFile& file);

// Gives every sample the page's no-data value, or zero, as libtiff would have decoded it. `format`
// is a SAMPLEFORMAT.
void FillWithNoData(const TiffFile& file, int bits, int format, size_t row_bytes,
                    std::span<uint8_t> block);

}  // namespace ocula::codecs
