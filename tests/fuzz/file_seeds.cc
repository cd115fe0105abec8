#include "tests/fuzz/file_seeds.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <random>

// clang-format off: jpeglib.h needs <cstdio> before it.
#include <jpeglib.h>
#include <tiff.h>
#include <webp/encode.h>
#include <zlib.h>
// clang-format on

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "common/codecs/codecs.h"

namespace ocula::fuzz {
namespace {

constexpr int kSide = 16;
constexpr int kPixels = kSide * kSide;

std::string Noise(size_t count) {
  std::string bytes(count, 0);
  std::ranges::generate(bytes, std::minstd_rand(count));
  return bytes;
}

std::string Little(std::initializer_list<int64_t> numbers, int size = 4) {
  std::string bytes;
  for (const int64_t number : numbers) bytes.append(reinterpret_cast<const char*>(&number), size);
  return bytes;
}

std::string Big(int64_t number) {
  const std::string little = Little({number});
  return {little.rbegin(), little.rend()};
}

const uint8_t* BytesOf(absl::string_view text) {
  return reinterpret_cast<const uint8_t*>(text.data());
}

using Tags = std::map<int, int>;

// `data` starts at byte 8. Each tag has one value.
std::string TiffDirectory(const std::string& data, const Tags& tags, int type) {
  std::string file = "II*" + Little({0}, 1) + Little({8 + std::ssize(data)}) + data;
  file += Little({std::ssize(tags)}, 2);
  for (const auto& [tag, value] : tags) file += Little({tag, type}, 2) + Little({1, value});
  return file + Little({0});
}

std::string Exif() { return TiffDirectory("", {{TIFFTAG_ORIENTATION, 6}}, TIFF_SHORT); }

std::string Tiff(const std::string& data, Tags tags) {
  const bool tiled = tags.contains(TIFFTAG_TILEWIDTH);
  tags.insert({{TIFFTAG_IMAGEWIDTH, kSide},
               {TIFFTAG_IMAGELENGTH, kSide},
               {TIFFTAG_BITSPERSAMPLE, 8},
               {TIFFTAG_COMPRESSION, COMPRESSION_NONE},
               {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK},
               {TIFFTAG_ORIENTATION, ORIENTATION_LEFTBOT},
               {TIFFTAG_SAMPLESPERPIXEL, 1},
               {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},
               {TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT},
               {tiled ? TIFFTAG_TILEOFFSETS : TIFFTAG_STRIPOFFSETS, 8},
               {tiled ? TIFFTAG_TILEBYTECOUNTS : TIFFTAG_STRIPBYTECOUNTS, data.size()}});
  return TiffDirectory(data, tags, TIFF_LONG);
}

std::string Deflated(const std::string& bytes) {
  uLongf size = compressBound(bytes.size());
  std::string packed(size, 0);
  compress(reinterpret_cast<Bytef*>(packed.data()), &size, BytesOf(bytes), bytes.size());
  return packed.substr(0, size);
}

std::string PngChunk(absl::string_view name, const std::string& body) {
  return absl::StrCat(Big(std::ssize(body)), name, body, Big(0));
}

// Its data is enough zeros for any depth.
std::string Png(int bits, int colours, bool interlaced, const std::string& chunks) {
  const std::string header = Big(5) + Big(3) + Little({bits, colours, 0, 0, interlaced ? 1 : 0}, 1);
  return "\x89PNG\r\n\x1A\n" + PngChunk("IHDR", header) + chunks +
         PngChunk("IDAT", Deflated(std::string(kPixels, 0))) + PngChunk("IEND", "");
}

std::string Jpeg(J_COLOR_SPACE colours, int channels, bool progressive) {
  jpeg_error_mgr errors{};
  jpeg_compress_struct jpeg{};
  jpeg.err = jpeg_std_error(&errors);
  jpeg_create_compress(&jpeg);
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&jpeg, &bytes, &size);
  jpeg.image_width = jpeg.image_height = kSide;
  jpeg.input_components = channels;
  jpeg.in_color_space = colours;
  jpeg_set_defaults(&jpeg);
  if (progressive) jpeg_simple_progression(&jpeg);
  jpeg_start_compress(&jpeg, TRUE);
  const std::string exif = "Exif" + Little({0}, 2) + Exif();
  jpeg_write_marker(&jpeg, JPEG_APP0 + 1, BytesOf(exif), exif.size());
  std::string pixels = Noise(size_t{kSide} * channels);
  auto* row = reinterpret_cast<JSAMPROW>(pixels.data());
  for (int y = 0; y < kSide; ++y) jpeg_write_scanlines(&jpeg, &row, 1);
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);
  std::string file(bytes, bytes + size);
  std::free(bytes);
  return file;
}

std::string Webp(bool lossless) {
  const std::string pixels = Noise(size_t{4} * 6 * 6);
  uint8_t* bytes = nullptr;
  const size_t size = lossless ? WebPEncodeLosslessBGRA(BytesOf(pixels), 6, 6, 24, &bytes)
                               : WebPEncodeBGRA(BytesOf(pixels), 6, 6, 24, 50, &bytes);
  std::string file(bytes, bytes + size);
  WebPFree(bytes);
  return file;
}

std::string RiffChunk(absl::string_view name, const std::string& body) {
  return absl::StrCat(name, Little({std::ssize(body)}), body, std::string(body.size() % 2, 0));
}

std::string Bmp(int height, int bits, int compression, const std::string& table,
                const std::string& pixels) {
  return "BM" + Little({0, 0, 54 + std::ssize(table), 40, 5, height}) + Little({1, bits}, 2) +
         Little({compression, 0, 0, 0, 0, 0}) + table + pixels;
}

}  // namespace

std::string WithPngChecksums(absl::string_view file) {
  std::string sealed(file);
  for (size_t at = 8; at + 12 <= file.size();) {
    size_t length = 0;
    for (const uint8_t byte : file.substr(at, 4)) length = length << 8 | byte;
    if (at + 12 + length > file.size()) break;
    const uint32_t checksum = crc32(0, BytesOf(file) + at + 4, length + 4);
    sealed.replace(at + 8 + length, 4, Big(checksum));
    at += 12 + length;
  }
  return sealed;
}

Seeds PngSeeds() {
  const auto control = [](int64_t width, int64_t left, int64_t disposal) {
    return PngChunk("fcTL", Big(0) + Big(width) + Big(3) + Big(left) + Big(0) + Big(1) +
                                Little({disposal, 1}, 1));
  };
  const std::string frame = PngChunk("fdAT", Big(0) + Deflated(std::string(kPixels, 1)));
  std::string animation = Png(8, 6, false, PngChunk("acTL", Big(3) + Big(0)) + control(5, 0, 0));
  animation.insert(animation.find("IEND") - 4, control(2, 1, 2) + frame + control(3, 2, 1) + frame);
  return {animation, Png(1, 0, true, ""), Png(16, 4, false, PngChunk("eXIf", Exif())),
          Png(4, 3, true, PngChunk("PLTE", Noise(12)) + PngChunk("tRNS", Noise(2))),
          Png(8, 2, false, PngChunk("tRNS", Little({0}, 6)))};
}

Seeds JpegSeeds() {
  return {Jpeg(JCS_GRAYSCALE, 1, true), Jpeg(JCS_RGB, 3, false), Jpeg(JCS_CMYK, 4, true)};
}

Seeds TiffSeeds() {
  const std::string deflated = Deflated(std::string(size_t{8} * kPixels, 'x'));
  const auto compressed = [&](Tags tags) {
    tags[TIFFTAG_COMPRESSION] = COMPRESSION_ADOBE_DEFLATE;
    return Tiff(deflated, std::move(tags));
  };
  std::string palette = Tiff(Noise(kPixels / 8), {{TIFFTAG_BITSPERSAMPLE, 1},
                                                  {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_PALETTE},
                                                  {TIFFTAG_COLORMAP, 8}});
  const std::string one_value = Little({TIFFTAG_COLORMAP, TIFF_LONG, 1}, 2);
  palette.replace(palette.find(one_value), 6, Little({TIFFTAG_COLORMAP, TIFF_SHORT, 6}, 2));
  return {palette,
          Tiff("", {{TIFFTAG_STRIPOFFSETS, 0}, {TIFFTAG_BITSPERSAMPLE, 12}}),
          compressed({{TIFFTAG_BITSPERSAMPLE, 12}, {TIFFTAG_SAMPLESPERPIXEL, 2}}),
          compressed({{TIFFTAG_BITSPERSAMPLE, 32}, {TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP}}),
          compressed({{TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_YCBCR}, {TIFFTAG_SAMPLESPERPIXEL, 3}}),
          compressed({{TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_SEPARATED},
                      {TIFFTAG_SAMPLESPERPIXEL, 4},
                      {TIFFTAG_TILEWIDTH, 2 * kSide},
                      {TIFFTAG_TILELENGTH, kSide}}),
          Tiff(Jpeg(JCS_RGB, 3, false), {{TIFFTAG_COMPRESSION, COMPRESSION_JPEG},
                                         {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_YCBCR},
                                         {TIFFTAG_SAMPLESPERPIXEL, 3}})};
}

Seeds WebpSeeds() {
  constexpr int kAnimatedWithAlphaAndExif = 0x1A;
  const std::string frame = Little({1, 2, 5, 5, 0}, 3) + Little({0}, 1) + Webp(true).substr(12);
  const std::string animation =
      RiffChunk("VP8X", Little({kAnimatedWithAlphaAndExif}) + Little({7, 9}, 3)) +
      RiffChunk("ANIM", Little({0}, 6)) + RiffChunk("ANMF", frame) + RiffChunk("ANMF", frame) +
      RiffChunk("EXIF", Exif());
  return {Webp(false), Webp(true), RiffChunk("RIFF", "WEBP" + animation)};
}

Seeds GifSeeds() {
  // Two pixels by two, of colours 0, 1, 1 and 0.
  const auto frame = [](int64_t left, int64_t control, int64_t flags) {
    return "\x21\xF9" + Little({4, control, 0, 0, 1, 0}, 1) + "," + Little({left, 0, 2, 2}, 2) +
           Little({flags}, 1) + absl::HexStringToBytes("020344020500");
  };
  const std::string start = "GIF89a" + Little({3, 2}, 2) + Little({0x80, 0, 0}, 1) + Noise(6);
  return {start + frame(0, 0, 0) + ";",
          start + frame(0, 9, 0x40) + frame(1, 13, 0) + frame(1, 0, 0)};
}

Seeds BmpSeeds() {
  return {Bmp(2, 1, 0, Noise(8), Noise(8)), Bmp(-2, 24, 0, "", Noise(32)),
          Bmp(2, 16, 6, Little({0xF00, 0xF0, 0xF, 0xF000}), Noise(24)),
          Bmp(3, 8, 1, Noise(16), absl::HexStringToBytes("020100030102030000000002010102030001")),
          Bmp(2, 4, 2, Noise(16), absl::HexStringToBytes("02120003123000000001"))};
}

Seeds PnmSeeds() {
  return {"P1 3 1 0 11",         "P2 # grey\n2 1 15 3 9",        "P3 1 1 1000 1 20 300",
          "P4 9 2\n" + Noise(4), "P5 3 2 65535\r\n" + Noise(12), "P6 2 2 255\n" + Noise(12)};
}

Seeds NpySeeds() {
  std::string fortran = codecs::NpyHeader("'>u2'", {2, 3, 4}) + Noise(48);
  fortran.replace(fortran.find("False"), 5, "True ");
  return {fortran, codecs::NpyHeader("'<f8'", {3}) + Noise(24), codecs::NpyHeader("'|b1'", {0, 9})};
}

Seeds FloSeeds() { return {"PIEH" + Little({3, 2}) + Noise(48)}; }

Seeds VecsSeeds() { return {Little({3, 10, 20, 30, 3, 40, 50, 60})}; }

Seeds RectangleSeeds() {
  return {"1 2 3 4\n# a comment\n-5 6 7e1 8.0\n",
          "\xEF\xBB\xBF\"name\";h;w;x;y\r\ndoor;1;2;3;4\r\n;;;;\r\n",
          "sep=,\nZones\n# left,top,w,h,note\n1,2,3,4,\"a, \"\"b\"\"\nc\"\n"};
}

Seeds PipelineSeeds() {
  return {R"({"constants": {"zones": [[0, 0, 4, 4]], "mask": {"file": "m.png"}}, /* A comment. */
      "steps": [{"resize": {"image": "frame", "size": [8, 6], "interpolation": "area"}},
                {"flow": {"first": {"previous": "resize"}, "second": "resize", "levels": 2}},
                {"morphology": {"image": {"uint8": [[1], [2]]}, "element": [[1, -1]]}}]})",
          R"({"outputs": ["a"], "steps": [{"name": "a", "match": {"train": [{"value": "t"}],
      "query": {"elementType": 1, "shape": ["1", 3], "data": "AAEC"}, "options": {"k": null}}}]})",
          R"({"constants": {"weights": {"float32": [[0.123456, 1234.5678], [98765.4321, 2.5e-3]]}},
      // Most changes to a comment, or to a digit, leave a file that is still a pipeline.
      "steps": [{"threshold": {"image": "weights", "level": 1000.125}}]})"};
}

}  // namespace ocula::fuzz
