#pragma once

#include <tiffio.h>

#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace ocula::codecs {

// libtiff's handle on one directory, at first the first, of a file in memory, which must outlive
// it. It keeps libtiff's complaints, and rations its reading: any number of tags or tiles can point
// at the same bytes. Not thread-safe.
class TiffFile {
 public:
  static absl::StatusOr<std::unique_ptr<TiffFile>> Open(absl::string_view bytes);

  explicit TiffFile(absl::string_view bytes);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  TIFF* handle() const { return handle_.get(); }

  // A tag's value, or its default, or zero. T must be the type that libtiff gives it.
  template <typename T>
  T Tag(uint32_t tag) const {
    T value = 0;
    TIFFGetFieldDefaulted(handle(), tag, &value);
    return value;
  }

  // Reads the directory at this offset.
  absl::Status GoTo(uint64_t directory);

  void AllowReading(uint64_t more_bytes) { allowance_ += more_bytes; }

  // An error if the last call failed, or if any has made up pixels or missed part of the file.
  absl::Status Check(bool succeeded) const;

 private:
  static tmsize_t Read(thandle_t self, void* target, tmsize_t count);
  static toff_t Seek(thandle_t self, toff_t offset, int whence);
  static int KeepError(TIFF* tiff, void* self, const char* module, const char* format, va_list);
  static int JudgeWarning(TIFF* tiff, void* self, const char* module, const char* format, va_list);

  const absl::string_view bytes_;
  uint64_t position_ = 0;
  uint64_t allowance_;
  absl::Status reading_;
  std::string error_;
  std::unique_ptr<TIFF, decltype(&TIFFClose)> handle_{nullptr, TIFFClose};
};

}  // namespace ocula::codecs
