// What libpng does not find in a PNG file: an orientation that follows the pixels, and the frames
// of an animation. Each frame is given to it as a still file.
#include <png.h>
#include <zlib.h>

#include <array>

#include "common/codecs/animation.h"
#include "common/codecs/png_pixels.h"

namespace ocula::codecs {
namespace {

constexpr size_t kSignatureBytes = 8;
constexpr size_t kFramingBytes = 12;  // A chunk's length, name and checksum.
constexpr size_t kSequenceBytes = 4;  // They start the data of fcTL and fdAT.
constexpr size_t kSizeBytes = 8;      // A width and a height.

uint32_t NumberAt(absl::string_view bytes, size_t at) {
  return png_get_uint_32(reinterpret_cast<png_const_bytep>(bytes.data() + at));
}

struct Chunk {
  bool is_whole() const { return all.size() == kFramingBytes + NumberAt(all, 0); }
  absl::string_view name() const { return all.substr(4, 4); }
  absl::string_view data() const { return all.substr(8, NumberAt(all, 0)); }
  bool is_intact() const {
    const absl::string_view covered = all.substr(4, all.size() - 8);
    return is_whole() &&
           NumberAt(all, all.size() - 4) ==
               crc32_z(0, reinterpret_cast<const Bytef*>(covered.data()), covered.size());
  }

  absl::string_view all;
};

// Takes the next from the front of `rest`. The last may be cut short.
std::optional<Chunk> TakeChunk(absl::string_view& rest) {
  if (rest.size() < kFramingBytes) return std::nullopt;
  const Chunk chunk{rest.substr(0, kFramingBytes + NumberAt(rest, 0))};
  rest.remove_prefix(chunk.all.size());
  return chunk;
}

void AppendChunk(absl::string_view name, absl::string_view data, std::string& file) {
  const auto append_number = [&file](uint32_t number) {
    std::array<png_byte, 4> bytes{};
    png_save_uint_32(bytes.data(), number);
    file.append(bytes.begin(), bytes.end());
  };
  append_number(data.size());
  const size_t start = file.size();
  absl::StrAppend(&file, name, data);
  append_number(crc32_z(0, reinterpret_cast<const Bytef*>(&file[start]), file.size() - start));
}

// The chunks that concern the whole file.
struct Outline {
  absl::string_view signature, header, exif;
  Chunk palette, transparency;
  std::optional<uint32_t> declared_frames;
  std::vector<absl::string_view> frames;  // From each fcTL to the file's end.
};

absl::StatusOr<Outline> OutlineOf(absl::string_view file) {
  Outline outline{.signature = file.substr(0, kSignatureBytes)};
  bool has_pixels = false;
  for (absl::string_view rest = absl::ClippedSubstr(file, kSignatureBytes), from = rest;
       const std::optional<Chunk> chunk = TakeChunk(rest); from = rest) {
    const absl::string_view name = chunk->name(), data = chunk->data();
    if (name == "IEND") break;
    if (name == "eXIf" && outline.exif.empty()) outline.exif = data;
    if (name == "fcTL") outline.frames.push_back(from);
    if (outline.frames.size() > kMaxPages) return TooManyPages();
    has_pixels |= name == "IDAT";
    if (has_pixels) continue;
    if (name == "IHDR") outline.header = data;
    if (name == "PLTE") outline.palette = *chunk;
    if (name == "tRNS") outline.transparency = *chunk;
    if (name == "acTL" && data.size() >= 4) outline.declared_frames = NumberAt(data, 0);
  }
  return outline;
}

// `rest` follows the frame's fcTL, whose data is `control`.
absl::Status Draw(const Outline& outline, absl::string_view control, absl::string_view rest,
                  Canvas& canvas) {
  std::string still(outline.signature);
  AppendChunk("IHDR",
              absl::StrCat(control.substr(kSequenceBytes, kSizeBytes),
                           absl::ClippedSubstr(outline.header, kSizeBytes)),
              still);
  absl::StrAppend(&still, outline.palette.all, outline.transparency.all);
  for (std::optional<Chunk> chunk; (chunk = TakeChunk(rest)) && chunk->name() != "fcTL";) {
    if (chunk->name() != "IDAT" && chunk->name() != "fdAT") continue;
    if (!chunk->is_intact()) return Damaged("PNG", "a frame is truncated, or fails its checksum");
    AppendChunk("IDAT",
                absl::ClippedSubstr(chunk->data(), chunk->name() == "fdAT" ? kSequenceBytes : 0),
                still);
  }
  AppendChunk("IEND", "", still);
  return ReadPng(still, [&](const ImageHeader& header) -> absl::StatusOr<Canvas*> {
    if (canvas.spec() == TensorSpec{header.type, {header.height, header.width, 4}}) return &canvas;
    return Damaged("PNG", "its header is inconsistent");
  });
}

absl::StatusOr<AnimationFrame> FrameAt(const std::shared_ptr<const Outline>& outline,
                                       absl::string_view rest, bool may_be_transparent) {
  constexpr size_t kControlBytes = 26;
  // Every frame repeats these two, so they must be as small as the format says.
  constexpr size_t kMostPaletteBytes = kFramingBytes + size_t{3} * 256;
  const Chunk chunk = TakeChunk(rest).value_or(Chunk());
  const absl::string_view control = chunk.data();
  if (control.size() != kControlBytes || !chunk.is_intact() ||
      static_cast<uint8_t>(control[24]) > 2 ||
      std::max({outline->header.size(), outline->palette.all.size(),
                outline->transparency.all.size()}) > kMostPaletteBytes) {
    return Damaged("PNG", "a frame's description is malformed");
  }
  return AnimationFrame{
      .x = NumberAt(control, 12),
      .y = NumberAt(control, 16),
      .width = NumberAt(control, 4),
      .height = NumberAt(control, 8),
      .blends = may_be_transparent && control[25] != 0,
      .disposal = static_cast<AnimationFrame::Disposal>(control[24]),
      .draw = [=](Canvas& canvas) { return Draw(*outline, control, rest, canvas); }};
}

absl::StatusOr<Tensor> DecodeStill(absl::string_view file, int orientation,
                                   const AdmitImage& admit) {
  Canvas canvas;
  OCULA_RETURN_IF_ERROR(ReadPng(file, [&](ImageHeader header) -> absl::StatusOr<Canvas*> {
    header.orientation = orientation;
    OCULA_ASSIGN_OR_RETURN(canvas, Canvas::Create(header, admit));
    return &canvas;
  }));
  return canvas.Upright();
}

}  // namespace

std::string PngExif(absl::string_view file) {
  return std::string(OutlineOf(file).value_or(Outline{}).exif);
}

OpenedImage OpenPng(absl::string_view file) {
  OCULA_ASSIGN_OR_RETURN(Outline found, OutlineOf(file));
  const int orientation = OrientationIn(found.exif);
  if (!found.declared_frames) {
    return NewPages(1, [=](int /*page*/, const AdmitImage& admit) {
      return DecodeStill(file, orientation, admit);
    });
  }
  if (found.frames.size() < *found.declared_frames) return Truncated("PNG");
  ImageHeader header;
  OCULA_RETURN_IF_ERROR(ReadPng(file, [&](const ImageHeader& read) -> absl::StatusOr<Canvas*> {
    header = read;
    return nullptr;
  }));
  header.orientation = orientation;
  const auto outline = std::make_shared<const Outline>(std::move(found));
  const bool may_be_transparent = header.channels == 4 || !outline->transparency.all.empty();
  std::vector<AnimationFrame> frames;
  for (const absl::string_view start : outline->frames) {
    OCULA_ASSIGN_OR_RETURN(frames.emplace_back(), FrameAt(outline, start, may_be_transparent));
  }
  return NewAnimation("PNG", header, std::move(frames));
}

}  // namespace ocula::codecs
