#include <gif_lib.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

#include "common/codecs/animation.h"

namespace ocula::codecs {
namespace {

// giflib's handle on a file in memory, whose place can be moved. Not thread-safe.
class GifFile {
 public:
  explicit GifFile(absl::string_view bytes)
      : bytes_(bytes), handle_(DGifOpen(this, Read, &error_)) {}
  GifFile(const GifFile&) = delete;
  GifFile& operator=(const GifFile&) = delete;
  ~GifFile() { DGifCloseFile(handle_, nullptr); }

  // Null if the header is bad.
  GifFileType* handle() const { return handle_; }
  size_t position() const { return position_; }
  bool is_at_end() const { return position_ == bytes_.size(); }
  void Seek(size_t position) { position_ = position; }

  absl::Status Check(int outcome) const {
    if (outcome == GIF_OK) return absl::OkStatus();
    if (is_at_end()) return Truncated("GIF");
    return Damaged("GIF", absl::NullSafeStringView(
                              GifErrorString(handle_ != nullptr ? handle_->Error : error_)));
  }

 private:
  static int Read(GifFileType* gif, GifByteType* target, int count) {
    GifFile& file = *static_cast<GifFile*>(gif->UserData);
    const absl::string_view part = file.bytes_.substr(file.position_, count);
    std::ranges::copy(part, target);
    file.position_ += part.size();
    return static_cast<int>(part.size());
  }

  const absl::string_view bytes_;
  size_t position_ = 0;
  int error_ = 0;
  GifFileType* const handle_;
};

// The rows in the order in which they are stored.
std::vector<int> RowOrder(const GifImageDesc& image) {
  using Passes = std::vector<std::pair<int, int>>;  // The first row of each, and its step.
  std::vector<int> rows;
  for (const auto& [first, step] :
       image.Interlace ? Passes{{0, 8}, {4, 8}, {2, 4}, {1, 2}} : Passes{{0, 1}}) {
    for (int y = first; y < image.Height; y += step) rows.push_back(y);
  }
  return rows;
}

// The frame's descriptor starts at `position`.
absl::Status Draw(absl::string_view bytes, size_t position, int transparent, Canvas& canvas) {
  GifFile file(bytes);
  if (file.handle() == nullptr) return file.Check(GIF_ERROR);
  file.Seek(position);
  OCULA_RETURN_IF_ERROR(file.Check(DGifGetImageHeader(file.handle())));
  const GifImageDesc& image = file.handle()->Image;
  const ColorMapObject* map = image.ColorMap != nullptr ? image.ColorMap : file.handle()->SColorMap;
  if (map == nullptr) return Damaged("GIF", "a frame has no palette");

  std::array<std::array<uint8_t, 4>, 256> colours{};
  for (int i = 0; i < std::ssize(colours); ++i) {
    const GifColorType colour = i < map->ColorCount ? map->Colors[i] : GifColorType{};
    colours[i] = {colour.Blue, colour.Green, colour.Red,
                  static_cast<uint8_t>(i == transparent ? 0 : 255)};
  }
  std::vector<GifPixelType> indices(image.Width);
  for (const int y : RowOrder(image)) {
    OCULA_RETURN_IF_ERROR(file.Check(DGifGetLine(file.handle(), indices.data(), image.Width)));
    uint8_t* target = canvas.row(y);
    for (const GifPixelType index : indices) target = std::ranges::copy(colours[index], target).out;
  }
  return absl::OkStatus();
}

// Reads past a frame without decoding it.
absl::StatusOr<AnimationFrame> ReadFrame(absl::string_view bytes, GifFile& file,
                                         const GraphicsControlBlock& control) {
  using enum AnimationFrame::Disposal;
  const size_t position = file.position();
  OCULA_RETURN_IF_ERROR(file.Check(DGifGetImageHeader(file.handle())));
  int code_size = 0;
  GifByteType* block = nullptr;
  OCULA_RETURN_IF_ERROR(file.Check(DGifGetCode(file.handle(), &code_size, &block)));
  while (block != nullptr)
    OCULA_RETURN_IF_ERROR(file.Check(DGifGetCodeNext(file.handle(), &block)));
  const GifImageDesc& image = file.handle()->Image;
  return AnimationFrame{.x = image.Left,
                        .y = image.Top,
                        .width = image.Width,
                        .height = image.Height,
                        .blends = control.TransparentColor != NO_TRANSPARENT_COLOR,
                        .disposal = control.DisposalMode == DISPOSE_BACKGROUND ? kClear
                                    : control.DisposalMode == DISPOSE_PREVIOUS ? kRestore
                                                                               : kKeep,
                        .draw = std::bind_front(Draw, bytes, position, control.TransparentColor)};
}

absl::Status ReadExtension(GifFile& file, GraphicsControlBlock& control) {
  int kind = 0;
  GifByteType* block = nullptr;
  OCULA_RETURN_IF_ERROR(file.Check(DGifGetExtension(file.handle(), &kind, &block)));
  if (kind == GRAPHICS_EXT_FUNC_CODE && block != nullptr)
    DGifExtensionToGCB(block[0], block + 1, &control);
  while (block != nullptr)
    OCULA_RETURN_IF_ERROR(file.Check(DGifGetExtensionNext(file.handle(), &block)));
  return absl::OkStatus();
}

// Most frames with a transparent colour only let the last one show through.
bool MayShowBackground(const ImageHeader& header, const std::vector<AnimationFrame>& frames) {
  bool is_covered = false;
  for (const AnimationFrame& frame : frames) {
    const bool covers =
        !frame.blends && frame.width == header.width && frame.height == header.height;
    if (!is_covered && !covers) return true;
    if (frame.disposal != AnimationFrame::Disposal::kRestore)
      is_covered = frame.disposal == AnimationFrame::Disposal::kKeep;
  }
  return false;
}

}  // namespace

OpenedImage OpenGif(absl::string_view bytes) {
  constexpr GraphicsControlBlock kNoControl{.TransparentColor = NO_TRANSPARENT_COLOR};
  GifFile file(bytes);
  if (file.handle() == nullptr) return file.Check(GIF_ERROR);
  std::vector<AnimationFrame> frames;
  GraphicsControlBlock control = kNoControl;
  for (GifRecordType record = UNDEFINED_RECORD_TYPE; record != TERMINATE_RECORD_TYPE;) {
    // Some programs leave the last byte out. A frame's control block shows that more is missing.
    if (file.is_at_end() && record == IMAGE_DESC_RECORD_TYPE) break;
    OCULA_RETURN_IF_ERROR(file.Check(DGifGetRecordType(file.handle(), &record)));
    if (record == EXTENSION_RECORD_TYPE) OCULA_RETURN_IF_ERROR(ReadExtension(file, control));
    if (record != IMAGE_DESC_RECORD_TYPE) continue;
    if (frames.size() == kMaxPages) return TooManyPages();
    OCULA_ASSIGN_OR_RETURN(frames.emplace_back(),
                           ReadFrame(bytes, file, std::exchange(control, kNoControl)));
  }
  ImageHeader header{.width = file.handle()->SWidth, .height = file.handle()->SHeight};
  header.channels = MayShowBackground(header, frames) ? 4 : 3;
  return NewAnimation("GIF", header, std::move(frames));
}

}  // namespace ocula::codecs
