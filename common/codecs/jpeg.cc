#include <turbojpeg.h>

#include <memory>

#include "absl/strings/match.h"
#include "common/codecs/codecs.h"
#include "common/status.h"

namespace ocula::codecs {
namespace {

// JPEG files store ink inverted, so that 255 is none.
std::string InkToBgr(absl::string_view cmyk) {
  std::string bgr;
  bgr.reserve(cmyk.size() / 4 * 3);
  for (size_t i = 0; i < cmyk.size(); i += 4) {
    const int key = static_cast<uint8_t>(cmyk[i + 3]);
    for (const size_t ink : {2, 1, 0}) {
      bgr.push_back(static_cast<char>((static_cast<uint8_t>(cmyk[i + ink]) * key + 127) / 255));
    }
  }
  return bgr;
}

// Cameras often leave stray bytes between markers, which lose no pixels. Other warnings do.
bool IsHarmless(tjhandle decoder) {
  return tjGetErrorCode(decoder) == TJERR_WARNING &&
         absl::StrContains(tjGetErrorStr2(decoder), "extraneous bytes");
}

absl::Status Damaged(tjhandle decoder) {
  return Invalid("the JPEG file is damaged: ", tjGetErrorStr2(decoder));
}

}  // namespace

absl::StatusOr<Tensor> DecodeJpeg(absl::string_view file) {
  const std::unique_ptr<void, decltype(&tjDestroy)> owner(tjInitDecompress(), tjDestroy);
  tjhandle decoder = owner.get();
  const auto* bytes = reinterpret_cast<const unsigned char*>(file.data());
  int width = 0;
  int height = 0;
  int subsampling = 0;
  int colours = 0;
  // This also fails on unusual subsampling, which decodes well, so only the size is judged.
  tjDecompressHeader3(decoder, bytes, file.size(), &width, &height, &subsampling, &colours);
  if (width <= 0 || height <= 0) return Damaged(decoder);

  const bool ink = colours == TJCS_CMYK || colours == TJCS_YCCK;
  const int plain_format = colours == TJCS_GRAY ? TJPF_GRAY : TJPF_BGR;
  const int format = ink ? TJPF_CMYK : plain_format;
  OCULA_ASSIGN_OR_RETURN(const TensorSpec spec,
                         ImageSpec(ElementType::kUint8, width, height, tjPixelSize[plain_format]));
  std::string pixels(int64_t{width} * height * tjPixelSize[format], 0);
  if (tjDecompress2(decoder, bytes, file.size(), reinterpret_cast<unsigned char*>(pixels.data()),
                    width, 0, height, format, TJFLAG_ACCURATEDCT | TJFLAG_LIMITSCANS) != 0 &&
      !IsHarmless(decoder)) {
    return Damaged(decoder);
  }
  OCULA_ASSIGN_OR_RETURN(const Tensor image,
                         Tensor::FromBytes(spec, ink ? InkToBgr(pixels) : std::move(pixels)));
  return ApplyOrientation(image, file);
}

}  // namespace ocula::codecs
