// libtiff decompresses strips and tiles, and their samples are routed to the channels here. Its own
// conversion to RGBA has only 8 bits and multiplies by alpha, so it serves only for YCbCr and Lab.
#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "common/codecs/canvas.h"
#include "common/codecs/codecs.h"
#include "common/codecs/samples.h"
#include "common/codecs/tiff_file.h"
#include "common/codecs/tiff_pages.h"
#include "common/codecs/tiff_sparse.h"
#include "common/status.h"

namespace ocula::codecs {
namespace {

// The other schemes are rare, and some allocate whatever their data asks for.
constexpr std::array kCompressions = {
    COMPRESSION_NONE,     COMPRESSION_CCITTRLE, COMPRESSION_CCITTFAX3,     COMPRESSION_CCITTFAX4,
    COMPRESSION_LZW,      COMPRESSION_OJPEG,    COMPRESSION_JPEG,          COMPRESSION_DEFLATE,
    COMPRESSION_PACKBITS, COMPRESSION_LZMA,     COMPRESSION_ADOBE_DEFLATE, COMPRESSION_ZSTD,
    COMPRESSION_WEBP};

// How the page is stored. A block is a strip or a tile.
struct Page {
  int64_t width = 0;
  int64_t height = 0;
  int64_t block_width = 0;
  int64_t block_height = 0;
  int samples = 1;
  int bits = 1;
  int format = SAMPLEFORMAT_UINT;
  int photometric = PHOTOMETRIC_MINISBLACK;
  bool planar = false;

  // The samples that are not alpha.
  int colours() const {
    if (photometric == PHOTOMETRIC_SEPARATED) return 4;
    if (photometric == PHOTOMETRIC_PALETTE || photometric == PHOTOMETRIC_MINISWHITE) return 1;
    return photometric == PHOTOMETRIC_MINISBLACK && samples < 3 ? 1 : 3;
  }
  bool has_alpha() const { return samples > colours(); }
  bool is_routed() const {
    return photometric <= PHOTOMETRIC_PALETTE || photometric == PHOTOMETRIC_SEPARATED;
  }
};

// Takes one of each pixel's samples to one of its channels.
struct Route {
  int sample = 0;
  int channel = 0;
  std::vector<uint16_t> levels;  // For each stored value. Signed and float samples are copied.
  bool darkens = false;          // Black ink scales what the channel already holds.
};

absl::Status CheckCompression(const TiffFile& file) {
  const auto compression = file.Tag<uint16_t>(TIFFTAG_COMPRESSION);
  if (std::ranges::count(kCompressions, compression) == 0) {
    const TIFFCodec* codec = TIFFFindCODEC(compression);
    return Invalid("the TIFF file's compression is ",
                   codec != nullptr ? codec->name : absl::StrCat(compression),
                   "; it must be none, LZW, Deflate, PackBits, CCITT, JPEG, LZMA, ZSTD or WebP");
  }
  return absl::OkStatus();
}

absl::StatusOr<Page> ReadPage(const TiffFile& file) {
  Page page{.width = file.Tag<uint32_t>(TIFFTAG_IMAGEWIDTH),
            .height = file.Tag<uint32_t>(TIFFTAG_IMAGELENGTH),
            .samples = file.Tag<uint16_t>(TIFFTAG_SAMPLESPERPIXEL),
            .bits = file.Tag<uint16_t>(TIFFTAG_BITSPERSAMPLE),
            .format = file.Tag<uint16_t>(TIFFTAG_SAMPLEFORMAT),
            .planar = file.Tag<uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE};
  if (uint16_t given = 0; TIFFGetField(file.handle(), TIFFTAG_PHOTOMETRIC, &given) != 0)
    page.photometric = given;
  if (page.photometric == PHOTOMETRIC_YCBCR && !page.planar &&
      file.Tag<uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_JPEG) {
    TIFFSetField(file.handle(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    page.photometric = PHOTOMETRIC_RGB;
  }
  if (!page.is_routed() && page.photometric != PHOTOMETRIC_YCBCR &&
      page.photometric != PHOTOMETRIC_CIELAB) {
    return Invalid("the TIFF file's photometric interpretation is ", page.photometric,
                   "; it must be grey, RGB, a palette, CMYK, YCbCr or CIELab");
  }
  if (page.samples < page.colours() || page.samples > page.colours() + 1) {
    return Invalid("the TIFF file has ", page.samples, " samples a pixel; it must have ",
                   page.colours(), ", or one more for alpha");
  }
  const bool tiled = TIFFIsTiled(file.handle()) != 0;
  page.block_width = tiled ? file.Tag<uint32_t>(TIFFTAG_TILEWIDTH) : page.width;
  page.block_height =
      tiled ? file.Tag<uint32_t>(TIFFTAG_TILELENGTH)
            : std::min<int64_t>(file.Tag<uint32_t>(TIFFTAG_ROWSPERSTRIP), page.height);
  return page;
}

// Every block takes time to start, and a tile is decoded whole however far it reaches beyond the
// image that was admitted.
absl::Status CheckBlocks(const Page& page) {
  constexpr int64_t kMostBlocks = 1 << 20;
  constexpr int64_t kLargestUsualTile = int64_t{2048} * 2048;
  if (page.block_width > 0 && page.block_height > 0) {
    const int64_t blocks =
        ((page.width - 1) / page.block_width + 1) * ((page.height - 1) / page.block_height + 1);
    const int64_t most_pixels = 4 * page.width * page.height + kLargestUsualTile;
    if (blocks <= kMostBlocks && page.block_width <= most_pixels / blocks / page.block_height)
      return absl::OkStatus();
  }
  return Invalid("the TIFF file's strips or tiles are ", page.block_width, "x", page.block_height,
                 ", out of all proportion to its ", page.width, "x", page.height, " pixels");
}

absl::StatusOr<ElementType> TypeOf(const Page& page) {
  using enum ElementType;
  const bool is_float = page.format == SAMPLEFORMAT_IEEEFP;
  if (!is_float && page.format != SAMPLEFORMAT_INT) {
    const bool is_unsigned = page.format == SAMPLEFORMAT_UINT || page.format == SAMPLEFORMAT_VOID;
    const bool deep = page.bits > 8 && page.is_routed() && page.photometric != PHOTOMETRIC_PALETTE;
    if (is_unsigned && page.bits >= 1 && page.bits <= 16) return deep ? kUint16 : kUint8;
  } else if (page.photometric <= PHOTOMETRIC_RGB) {
    for (const ElementType type : {kInt8, kInt16, kInt32, kFloat16, kFloat32, kFloat64}) {
      if (IsFloat(type) == is_float && 8 * SizeOf(type) == page.bits) return type;
    }
  }
  return Invalid("the TIFF file's samples have ", page.bits, " bits and format ", page.format,
                 "; they must be unsigned of up to 16 bits or, for grey and RGB, signed or float");
}

// Fewer than 8 bits are stretched to 255, and 9 to 15 are shifted to the top of 16.
std::vector<uint16_t> Ramp(const Page& page, bool inverted) {
  if (page.format == SAMPLEFORMAT_INT || page.format == SAMPLEFORMAT_IEEEFP) return {};
  const int most = (1 << page.bits) - 1;
  std::vector<uint16_t> levels(most + 1);
  for (int value = 0; value <= most; ++value)
    levels[value] = page.bits > 8 ? value << (16 - page.bits) : value * 255 / most;
  if (inverted) std::ranges::reverse(levels);
  return levels;
}

absl::StatusOr<std::vector<Route>> PaletteRoutes(const TiffFile& file, const Page& page) {
  std::array<uint16_t*, 3> bgr{};
  if (TIFFGetField(file.handle(), TIFFTAG_COLORMAP, &bgr[2], &bgr[1], bgr.data()) == 0)
    return Damaged("TIFF", "it has no palette");
  std::vector<Route> routes;
  uint16_t brightest = 0;
  for (int channel = 0; channel < 3; ++channel) {
    routes.push_back({0, channel, {bgr[channel], bgr[channel] + (1 << page.bits)}});
    brightest = std::max(brightest, std::ranges::max(routes.back().levels));
  }
  // A palette should have 16 bits, but some programs write 8.
  for (Route& route : routes) {
    for (uint16_t& level : route.levels) level >>= brightest > 255 ? 8 : 0;
  }
  return routes;
}

absl::StatusOr<std::vector<Route>> RoutesOf(const TiffFile& file, const Page& page, int channels) {
  const bool ink = page.photometric == PHOTOMETRIC_SEPARATED;
  std::vector<Route> routes;
  if (page.photometric == PHOTOMETRIC_PALETTE) {
    OCULA_ASSIGN_OR_RETURN(routes, PaletteRoutes(file, page));
  } else {
    const std::vector<uint16_t> ramp =
        Ramp(page, ink || page.photometric == PHOTOMETRIC_MINISWHITE);
    for (int channel = 0; channel < std::min(channels, 3); ++channel) {
      routes.push_back({page.colours() == 1 ? 0 : 2 - channel, channel, ramp});
      if (ink) routes.push_back({3, channel, ramp, true});
    }
  }
  if (page.has_alpha()) routes.push_back({page.colours(), 3, Ramp(page, false)});
  return routes;
}

// `stored` is a row of a block, and `target` is where its first pixel goes.
void Follow(const Route& route, const Page& page, const uint8_t* stored, int64_t count,
            const TensorSpec& spec, uint8_t* target) {
  const int size = SizeOf(spec.type);
  const int64_t channels = spec.channels();
  const int bits = page.bits;
  const int step = page.planar ? 1 : page.samples;
  const uint32_t white = size == 1 ? 255 : 65535;
  int64_t from = page.planar ? 0 : route.sample;
  for (int64_t to = route.channel; to < count * channels; to += channels, from += step) {
    if (route.levels.empty()) {
      std::memcpy(target + to * size, stored + from * size, size);
      continue;
    }
    // libtiff has put whole 16-bit samples in this machine's order.
    uint32_t level =
        route.levels[bits == 16 ? LoadSample(stored, from, 2) : PackedSample(stored, from, bits)];
    if (route.darkens) level = (level * LoadSample(target, to, size) + white / 2) / white;
    StoreSample(target, to, size, level);
  }
}

absl::Status ReadBlock(const TiffFile& file, const Page& page, int64_t left, int64_t top, int plane,
                       std::span<uint8_t> block) {
  TIFF* tiff = file.handle();
  const bool is_tiled = TIFFIsTiled(tiff) != 0;
  const uint32_t index =
      is_tiled ? TIFFComputeTile(tiff, left, top, 0, plane) : TIFFComputeStrip(tiff, top, plane);
  if (IsMissing(file, index)) {
    FillWithNoData(file, page.bits, page.format, block.size() / page.block_height, block);
    return file.Check(true);
  }
  const auto read = is_tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
  return file.Check(read(tiff, index, block.data(), std::ssize(block)) > 0);
}

// Whether the routes would only turn RGB into BGR, as for most files.
bool IsStoredAsDecoded(const Page& page, const TensorSpec& spec) {
  return (page.photometric == PHOTOMETRIC_MINISBLACK || page.photometric == PHOTOMETRIC_RGB) &&
         (!page.planar || page.samples == 1) && page.samples == spec.channels() &&
         page.bits == 8 * SizeOf(spec.type);
}

absl::Status ReadRouted(const TiffFile& file, const Page& page, Canvas& canvas) {
  const TensorSpec& spec = canvas.spec();
  OCULA_ASSIGN_OR_RETURN(const std::vector<Route> routes, RoutesOf(file, page, spec.channels()));
  const int planes = page.planar ? page.samples : 1;
  const int64_t stride = (page.block_width * (page.samples / planes) * page.bits + 7) / 8;
  const int64_t pixel_bytes = spec.channels() * SizeOf(spec.type);
  const auto place_row = [&, is_copy = IsStoredAsDecoded(page, spec)](
                             int plane, const uint8_t* stored, int64_t count, uint8_t* target) {
    if (is_copy) return CopyAsBgr(stored, count, spec, target);
    for (const Route& route : routes) {
      if (!page.planar || route.sample == plane) Follow(route, page, stored, count, spec, target);
    }
  };
  std::vector<uint8_t> block(stride * page.block_height);
  for (int plane = 0; plane < planes; ++plane) {
    for (int64_t top = 0; top < page.height; top += page.block_height) {
      for (int64_t left = 0; left < page.width; left += page.block_width) {
        OCULA_RETURN_IF_ERROR(ReadBlock(file, page, left, top, plane, block));
        const int64_t count = std::min(page.block_width, page.width - left);
        for (int64_t y = 0; y < std::min(page.block_height, page.height - top); ++y)
          place_row(plane, &block[y * stride], count, canvas.row(top + y) + left * pixel_bytes);
      }
    }
  }
  return absl::OkStatus();
}

absl::Status ReadConverted(const TiffFile& file, const Page& page, Canvas& canvas) {
  if (IsSparse(file))
    return Invalid("the TIFF file is sparse, so it must be grey, RGB, a palette or CMYK");
  TIFFRGBAImage image{};
  std::array<char, 1024> problem{};
  if (TIFFRGBAImageBegin(&image, file.handle(), /*stop=*/1, problem.data()) == 0)
    return Invalid("the TIFF file cannot be decoded: ", problem.data());
  const absl::Cleanup end = [&] { TIFFRGBAImageEnd(&image); };
  image.req_orientation = image.orientation;  // As stored, since libtiff cannot transpose.
  std::vector<uint32_t> pixels(page.width * page.height);
  OCULA_RETURN_IF_ERROR(
      file.Check(TIFFRGBAImageGet(&image, pixels.data(), page.width, page.height) != 0));
  uint8_t* target = canvas.row(0);
  for (const uint32_t pixel : pixels) {
    for (const uint32_t level : {TIFFGetB(pixel), TIFFGetG(pixel), TIFFGetR(pixel)})
      *target++ = level;
  }
  return absl::OkStatus();
}

int ChannelsOf(const Page& page) {
  if (page.is_routed() && page.has_alpha()) return 4;
  return page.colours() == 1 && page.photometric != PHOTOMETRIC_PALETTE ? 1 : 3;
}

absl::StatusOr<Tensor> DecodePage(absl::string_view file, uint64_t directory,
                                  const AdmitImage& admit) {
  OCULA_ASSIGN_OR_RETURN(const std::unique_ptr<TiffFile> tiff, TiffFile::Open(file));
  OCULA_RETURN_IF_ERROR(tiff->GoTo(directory));
  if (const auto depth = tiff->Tag<uint32_t>(TIFFTAG_IMAGEDEPTH); depth > 1)
    return Invalid("the TIFF file's page is a volume of ", depth, " slices; save each as a page");
  OCULA_RETURN_IF_ERROR(CheckCompression(*tiff));
  OCULA_ASSIGN_OR_RETURN(const Page page, ReadPage(*tiff));
  OCULA_ASSIGN_OR_RETURN(const ElementType type, TypeOf(page));
  OCULA_ASSIGN_OR_RETURN(Canvas canvas,
                         Canvas::Create({page.width, page.height, ChannelsOf(page), type,
                                         tiff->Tag<uint16_t>(TIFFTAG_ORIENTATION)},
                                        admit));
  OCULA_RETURN_IF_ERROR(CheckBlocks(page));
  tiff->AllowReading(canvas.spec().bytes());  // Blank tiles may share their bytes.
  OCULA_RETURN_IF_ERROR(page.is_routed() ? ReadRouted(*tiff, page, canvas)
                                         : ReadConverted(*tiff, page, canvas));
  return canvas.Upright();
}

}  // namespace

OpenedImage OpenTiff(absl::string_view file) {
  OCULA_ASSIGN_OR_RETURN(std::vector<uint64_t> directories, FindTiffPages(file));
  const auto count = static_cast<int>(directories.size());
  return NewPages(count,
                  [file, directories = std::move(directories)](int page, const AdmitImage& admit) {
                    return DecodePage(file, directories[page], admit);
                  });
}

}  // namespace ocula::codecs
