#include "tests/fuzz/file_targets.h"

#include <algorithm>
#include <optional>
#include <stdexcept>

#include "absl/strings/match.h"
#include "client/cli/io/csv_table.h"
#include "common/codecs/codecs.h"
#include "common/status.h"
#include "ocula/files.h"
#include "ocula/pipeline.h"
#include "tests/fuzz/file_seeds.h"

namespace ocula::fuzz {
namespace {

void Require(bool holds, const char* claim) {
  if (!holds) throw std::logic_error(claim);
}

// Every element is read, and survives being written again.
absl::Status CheckRewritten(const absl::StatusOr<Tensor>& tensor) {
  if (!tensor.ok()) return tensor.status();
  const Tensor again = DecodeTensor(*codecs::EncodeNpy(*tensor)).value();
  Require(again.spec() == tensor->spec() && again.ToBytes() == tensor->ToBytes(),
          "a tensor must come back from a .npy file");
  return absl::OkStatus();
}

absl::Status ReadImage(absl::string_view file) {
  constexpr int64_t kMostPixels = 1 << 14;
  constexpr int kMostPages = 4;
  const PhotoInfo photo = DescribePhoto(file);
  Require(photo.orientation >= 1 && photo.orientation <= 8 && photo.focal_length >= 0,
          "what a camera recorded must be usable");
  OCULA_ASSIGN_OR_RETURN(const std::unique_ptr<ImagePages> pages, ImagePages::Open(file));
  std::optional<TensorSpec> admitted;
  const auto admit = [&](const TensorSpec& spec) {
    Require(!admitted, "an image must be admitted once");
    if (spec.rows() * spec.columns() > kMostPixels) return Exhausted("too large");
    admitted = spec;
    return absl::OkStatus();
  };
  for (int page = 0; page < std::min(pages->count(), kMostPages); ++page) {
    admitted.reset();
    OCULA_ASSIGN_OR_RETURN(const Tensor image, pages->Decode(page, admit));
    Require(image.spec() == admitted, "an image must be what was admitted");
    admitted.reset();
    Require(DecodeImage(file, admit, page).value().ToBytes() == image.ToBytes(),
            "a page must be the same alone as in order");
    OCULA_RETURN_IF_ERROR(CheckRewritten(image));
  }
  return absl::OkStatus();
}

absl::Status ReadArray(absl::string_view mark, decltype(codecs::DecodeNpy) decode,
                       absl::string_view file) {
  return absl::StartsWith(file, mark) ? CheckRewritten(decode(file)) : Invalid("another format");
}

absl::Status ReadVecs(absl::string_view file) {
  for (const ElementType type : {ElementType::kUint8, ElementType::kInt32})
    CheckRewritten(codecs::DecodeVecs(type, std::string(file))).IgnoreError();
  return CheckRewritten(codecs::DecodeVecs(ElementType::kFloat32, std::string(file)));
}

absl::Status ReadRectangles(absl::string_view file) {
  OCULA_ASSIGN_OR_RETURN(const cli::TableValues table, cli::ParseTable(file, cli::RectangleForm()));
  Require(table.values.size() % 4 == 0 && std::ranges::all_of(table.values, cli::FitsInt32),
          "rectangles must be whole");
  return absl::OkStatus();
}

absl::Status ReadPipeline(absl::string_view file) {
  const auto any_file = [](const std::string&) { return Tensor::FromVector<float>({1}, {1}); };
  return Pipeline::FromJson(file, any_file).status();
}

}  // namespace

std::vector<FileTarget> FileTargets() {
  return {
      {"png", PngSeeds, [](absl::string_view file) { return ReadImage(WithPngChecksums(file)); }},
      {"jpeg", JpegSeeds, ReadImage},
      {"tiff", TiffSeeds, ReadImage},
      {"webp", WebpSeeds, ReadImage},
      {"gif", GifSeeds, ReadImage},
      {"bmp", BmpSeeds, ReadImage},
      {"pnm", PnmSeeds, ReadImage},
      {"npy", NpySeeds, std::bind_front(ReadArray, codecs::kNpyMagic, codecs::DecodeNpy)},
      {"flo", FloSeeds, std::bind_front(ReadArray, codecs::kFloMagic, codecs::DecodeFlo)},
      {"vecs", VecsSeeds, ReadVecs},
      {"rectangles", RectangleSeeds, ReadRectangles},
      {"pipeline", PipelineSeeds, ReadPipeline},
  };
}

}  // namespace ocula::fuzz
