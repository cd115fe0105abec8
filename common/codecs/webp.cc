#include <webp/decode.h>
#include <webp/demux.h>

#include <memory>

#include "absl/cleanup/cleanup.h"
#include "common/codecs/animation.h"
#include "common/status.h"

namespace ocula::codecs {
namespace {

std::string ExifOf(const WebPDemuxer* chunks) {
  WebPChunkIterator exif;
  if (WebPDemuxGetChunk(chunks, "EXIF", 1, &exif) == 0) return "";
  const absl::Cleanup release = [&] { WebPDemuxReleaseChunkIterator(&exif); };
  return {reinterpret_cast<const char*>(exif.chunk.bytes), exif.chunk.size};
}

// Into a canvas of three or four channels.
absl::Status Draw(WebPData pixels, Canvas& canvas) {
  const TensorSpec& spec = canvas.spec();
  const auto decode = spec.channels() == 4 ? WebPDecodeBGRAInto : WebPDecodeBGRInto;
  if (decode(pixels.bytes, pixels.size, canvas.row(0), spec.bytes(),
             static_cast<int>(spec.row_bytes())) == nullptr) {
    return Damaged("WebP", "its pixels cannot be decoded");
  }
  return absl::OkStatus();
}

AnimationFrame FrameAt(const WebPIterator& frame) {
  using enum AnimationFrame::Disposal;
  return {.x = frame.x_offset,
          .y = frame.y_offset,
          .width = frame.width,
          .height = frame.height,
          .blends = frame.has_alpha != 0 && frame.blend_method == WEBP_MUX_BLEND,
          .disposal = frame.dispose_method == WEBP_MUX_DISPOSE_BACKGROUND ? kClear : kKeep,
          .draw = std::bind_front(Draw, frame.fragment)};
}

}  // namespace

std::string WebpExif(absl::string_view file) {
  const WebPData data = {reinterpret_cast<const uint8_t*>(file.data()), file.size()};
  const std::unique_ptr<WebPDemuxer, decltype(&WebPDemuxDelete)> chunks(WebPDemux(&data),
                                                                        WebPDemuxDelete);
  return chunks != nullptr ? ExifOf(chunks.get()) : "";
}

OpenedImage OpenWebp(absl::string_view file) {
  // libwebp finds each frame by walking the list from its start.
  constexpr int kMostFrames = 1 << 14;
  const WebPData data{reinterpret_cast<const uint8_t*>(file.data()), file.size()};
  WebPDemuxState state = WEBP_DEMUX_PARSE_ERROR;
  const std::unique_ptr<WebPDemuxer, decltype(&WebPDemuxDelete)> chunks(
      WebPDemuxPartial(&data, &state), WebPDemuxDelete);
  if (state != WEBP_DEMUX_DONE && state != WEBP_DEMUX_PARSE_ERROR) return Truncated("WebP");
  WebPBitstreamFeatures features;
  WebPIterator frame;
  if (chunks == nullptr || WebPGetFeatures(data.bytes, data.size, &features) != VP8_STATUS_OK ||
      WebPDemuxGetFrame(chunks.get(), 1, &frame) == 0) {
    return Damaged("WebP", "its chunks are malformed");
  }
  const absl::Cleanup release = [&] { WebPDemuxReleaseIterator(&frame); };

  const ImageHeader header{.width = WebPDemuxGetI(chunks.get(), WEBP_FF_CANVAS_WIDTH),
                           .height = WebPDemuxGetI(chunks.get(), WEBP_FF_CANVAS_HEIGHT),
                           .channels = features.has_alpha != 0 ? 4 : 3,
                           .orientation = OrientationIn(ExifOf(chunks.get()))};
  if (features.has_animation == 0) {
    return NewPages(1,
                    [header, pixels = frame.fragment](
                        int /*page*/, const AdmitImage& admit) -> absl::StatusOr<Tensor> {
                      OCULA_ASSIGN_OR_RETURN(Canvas canvas, Canvas::Create(header, admit));
                      OCULA_RETURN_IF_ERROR(Draw(pixels, canvas));
                      return canvas.Upright();
                    });
  }
  if (frame.num_frames > kMostFrames)
    return Exhausted("the WebP file has more than ", kMostFrames, " frames");
  std::vector<AnimationFrame> frames;
  do {
    frames.push_back(FrameAt(frame));
  } while (WebPDemuxNextFrame(&frame) != 0);
  return NewAnimation("WebP", header, std::move(frames));
}

}  // namespace ocula::codecs
