ocula_library(ocula_common
  SOURCES bulk_copy.cc byte_rows.cc file_io.cc geometry.cc huge_pages.cc memory_limit.cc option_ranges.cc
          parallel_for.cc poll_briefly.cc range_allocator.cc status.cc tensor.cc
  PUBLIC absl::inlined_vector absl::span absl::status absl::statusor absl::strings absl::synchronization
         absl::time Threads::Threads)
target_include_directories(ocula_common PUBLIC include)

file(GLOB codecs CONFIGURE_DEPENDS codecs/*.cc)
ocula_library(ocula_files SEPARATE
  SOURCES ${codecs}
  PUBLIC ocula_common
  PRIVATE GIF::GIF JPEG::JPEG PNG::PNG TIFF::TIFF PkgConfig::exif PkgConfig::webp PkgConfig::zip)

file(GLOB wire CONFIGURE_DEPENDS wire/*.cc)
ocula_library(ocula_wire SOURCES ${wire} PUBLIC ocula_common ocula_proto PRIVATE OpenSSL::Crypto)
