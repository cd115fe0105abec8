#include "client/cli/io/file_readers.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "client/cli/io/printing.h"
#include "common/codecs/codecs.h"
#include "common/file_io.h"
#include "common/status.h"
#include "ocula/files.h"

namespace ocula::cli {
namespace {

absl::Status CheckWhole(const std::vector<double>& values, const Path& path) {
  const auto bad = std::ranges::find_if_not(values, FitsInt32);
  if (bad == values.end()) return absl::OkStatus();
  return Invalid(path.string(), " has ", absl::StrFormat("%.15g", *bad),
                 ", which is not a 32-bit whole number");
}

bool IsArray(absl::string_view contents) {
  return absl::StartsWith(contents, codecs::kNpyMagic) ||
         absl::StartsWith(contents, codecs::kZipMagic);
}

absl::StatusOr<Tensor> DecodeDescriptors(std::string contents, bool may_be_hashes) {
  if (ImagePages::Open(contents).ok()) {
    return Invalid(
        "it is an image, and descriptors are wanted; find them with a detector such as "
        "cv2.SIFT_create(), and save them with numpy.save");
  }
  if (absl::StartsWith(contents, codecs::kZipMagic)) {
    OCULA_ASSIGN_OR_RETURN(contents, codecs::UnpackNpz(contents));
  }
  if (!IsArray(contents))
    return Invalid("not a .npy, .npz, .fvecs, .ivecs or .bvecs file of descriptors");
  const std::optional<absl::StatusOr<Tensor>> hashes = codecs::DecodeNpyHashes(contents);
  if (hashes && !may_be_hashes)
    return Invalid("it holds uint64, which are hashes; give --norm=hamming");
  return hashes ? *hashes : codecs::DecodeNpy(contents);
}

absl::StatusOr<Tensor> ReadDescriptorFile(const Path& path, bool may_be_hashes) {
  if (HasExtension(path, ".fvecs") || HasExtension(path, ".ivecs") || HasExtension(path, ".bvecs"))
    return ReadTensorFile(path);
  OCULA_ASSIGN_OR_RETURN(std::string contents, ReadFile(path));
  return Prefixed(absl::StrCat("cannot read ", path.string(), ": "),
                  DecodeDescriptors(std::move(contents), may_be_hashes));
}

template <typename T>
absl::StatusOr<Tensor> ReadTable(const Path& path, const TableForm& form) {
  OCULA_ASSIGN_OR_RETURN(const std::vector<double> values, ReadRows(path, form));
  const int64_t columns = std::ssize(form.columns);
  return Tensor::FromVector({std::ssize(values) / columns, columns},
                            std::vector<T>(values.begin(), values.end()));
}

}  // namespace

absl::StatusOr<Tensor> ReadDescriptors(const Path& path, bool may_be_hashes) {
  OCULA_ASSIGN_OR_RETURN(Tensor file, ReadDescriptorFile(path, may_be_hashes));
  Shape shape = file.shape();
  if (shape.size() == 1) shape.insert(shape.begin(), file.empty() ? 0 : 1);
  if (shape.size() != 2) {
    return Invalid(path.string(), " is ", file.spec().ToString(),
                   "; descriptors must be [rows, length]");
  }
  switch (file.type()) {
    case ElementType::kFloat16:
    case ElementType::kFloat64:
      return Tensor::FromVector(shape, file.ToVector<float>());
    case ElementType::kInt8:
      return Tensor::FromVector(shape, file.ToVector<int16_t>());
    case ElementType::kInt64:
      if (const absl::Status whole = CheckWhole(file.ToVector<double>(), path); !whole.ok())
        return Invalid(whole.message(), "; save hashes as uint64, and other numbers as float32");
      return Tensor::FromVector(shape, file.ToVector<int32_t>());
    default:
      if (shape == file.shape()) return file;
      return Tensor::FromBytes({file.type(), shape}, file.ToBytes());
  }
}

Tensor AsFrame(const Tensor& pixels) {
  const ElementType type = pixels.type();
  if (type == ElementType::kUint8 || type == ElementType::kUint16 || type == ElementType::kFloat32)
    return pixels;
  return *Tensor::FromVector(pixels.shape(), pixels.ToVector<float>());
}

absl::StatusOr<Tensor> ReadPixels(const Path& path) {
  OCULA_ASSIGN_OR_RETURN(const Tensor pixels, ReadTensorFile(path));
  return AsFrame(pixels);
}

absl::StatusOr<Tensor> ReadMask(const Path& path) {
  OCULA_ASSIGN_OR_RETURN(const Tensor file, ReadTensorFile(path));
  const TensorSpec& spec = file.spec();
  if (spec.shape.size() > 3) return Invalid(path.string(), " is ", spec.ToString(), ", not a mask");
  const std::vector<double> values = file.ToVector<double>();
  const int64_t channels = spec.channels();
  std::vector<uint8_t> cells;
  for (auto cell = values.begin(); cell != values.end(); cell += channels) {
    const bool transparent = channels == 4 && cell[3] == 0;
    const bool set =
        std::any_of(cell, cell + std::min<int64_t>(channels, 3), [](double v) { return v != 0; });
    cells.push_back(set && !transparent ? 1 : 0);
  }
  return Tensor::FromVector({spec.rows(), spec.columns()}, std::move(cells));
}

absl::StatusOr<std::vector<double>> ReadRows(const Path& path, const TableForm& form) {
  OCULA_ASSIGN_OR_RETURN(const std::string contents, ReadFile(path));
  const std::string failure = absl::StrCat("cannot read ", path.string(), ": ");
  if (!IsArray(contents)) {
    OCULA_ASSIGN_OR_RETURN(TableValues table, Prefixed(failure, ParseTable(contents, form)));
    if (table.rows_commented_out > 0) {
      PrintProblem(absl::StrCat("note: ", path.string(),
                                " has rows that start with #, which are left out as comments: ",
                                table.rows_commented_out));
    }
    return std::move(table.values);
  }
  OCULA_ASSIGN_OR_RETURN(const Tensor file, Prefixed(failure, DecodeTensor(contents)));
  if (!file.empty() && file.shape().back() != std::ssize(form.columns)) {
    const auto name = [](std::string* text, const auto& names) { *text += names[0]; };
    return Invalid(path.string(), " is ", file.spec().ToString(), "; each row must be ",
                   absl::StrJoin(form.columns, ", ", name));
  }
  std::vector<double> values = file.ToVector<double>();
  if (form.is_whole) OCULA_RETURN_IF_ERROR(CheckWhole(values, path));
  return values;
}

absl::StatusOr<Tensor> ReadRectangles(const Path& path) {
  return ReadTable<int32_t>(path, RectangleForm());
}

absl::StatusOr<Tensor> ReadPoints(const Path& path) { return ReadTable<float>(path, PointForm()); }

}  // namespace ocula::cli
