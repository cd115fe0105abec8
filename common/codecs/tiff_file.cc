#include "common/codecs/tiff_file.h"

#include <algorithm>
#include <array>
#include <cstdio>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "common/codecs/canvas.h"

namespace ocula::codecs {
namespace {

constexpr int64_t kMebibyte = 1 << 20;

TiffFile& FileOf(void* self) { return *static_cast<TiffFile*>(self); }

}  // namespace

TiffFile::TiffFile(absl::string_view bytes)
    : bytes_(bytes), allowance_(2 * bytes.size() + kMebibyte) {}

absl::StatusOr<std::unique_ptr<TiffFile>> TiffFile::Open(absl::string_view bytes) {
  auto file = std::make_unique<TiffFile>(bytes);
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
      TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), KeepError, file.get());
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), JudgeWarning, file.get());
  TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), 4 * std::ssize(bytes) + 256 * kMebibyte);
  const auto write = [](thandle_t, void*, tmsize_t) -> tmsize_t { return -1; };
  const auto close = [](thandle_t) { return 0; };
  const auto size = [](thandle_t self) -> toff_t { return FileOf(self).bytes_.size(); };
  file->handle_.reset(TIFFClientOpenExt("TIFF", "rm", file.get(), Read, write, Seek, close, size,
                                        nullptr, nullptr, options.get()));
  if (file->handle_ != nullptr) file->error_.clear();  // They were about tags it can do without.
  OCULA_RETURN_IF_ERROR(file->Check(file->handle_ != nullptr));
  return file;
}

absl::Status TiffFile::GoTo(uint64_t directory) {
  if (directory == TIFFCurrentDirOffset(handle())) return absl::OkStatus();
  const bool is_read = TIFFSetSubDirectory(handle(), directory) != 0;
  if (is_read) error_.clear();
  return Check(is_read);
}

absl::Status TiffFile::Check(bool succeeded) const {
  OCULA_RETURN_IF_ERROR(reading_);
  if (!error_.empty()) return Damaged("TIFF", absl::CHexEscape(error_));
  return succeeded ? absl::OkStatus() : Damaged("TIFF", "its pixels cannot be decoded");
}

tmsize_t TiffFile::Read(thandle_t self, void* target, tmsize_t count) {
  TiffFile& file = FileOf(self);
  const absl::string_view part = absl::ClippedSubstr(file.bytes_, file.position_, count);
  if (std::ssize(part) < count) file.reading_.Update(Truncated("TIFF"));
  if (part.size() > file.allowance_) file.reading_.Update(Damaged("TIFF", "its parts overlap"));
  if (!file.reading_.ok()) return 0;
  std::ranges::copy(part, static_cast<char*>(target));
  file.position_ += count;
  file.allowance_ -= count;
  return count;
}

toff_t TiffFile::Seek(thandle_t self, toff_t offset, int whence) {
  TiffFile& file = FileOf(self);
  if (whence == SEEK_CUR) offset += file.position_;
  if (whence == SEEK_END) offset += file.bytes_.size();
  return file.position_ = offset;
}

int TiffFile::KeepError(TIFF* /*tiff*/, void* self, const char* /*module*/, const char* format,
                        va_list arguments) {
  if (std::string& error = FileOf(self).error_; error.empty()) {
    std::array<char, 200> message{};
    std::vsnprintf(message.data(), message.size(), format, arguments);
    error = message.data();
  }
  return 1;  // Otherwise libtiff prints it.
}

// libjpeg and the fax decoders only warn when their data ends early.
int TiffFile::JudgeWarning(TIFF* tiff, void* self, const char* module, const char* format,
                           va_list arguments) {
  const bool loses_pixels =
      absl::NullSafeStringView(module) == "JPEGLib" || absl::StartsWith(format, "Premature EOF");
  return loses_pixels ? KeepError(tiff, self, module, format, arguments) : 1;
}

}  // namespace ocula::codecs
