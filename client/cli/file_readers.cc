#include "client/cli/file_readers.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "client/cli/integer_rows.h"
#include "common/file_io.h"
#include "common/status.h"
#include "ocula/files.h"

namespace ocula::cli {
namespace {

absl::StatusOr<std::vector<int32_t>> ToInt32(const Tensor& tensor, const Path& path) {
  const std::vector<double> values = tensor.ToVector<double>();
  if (const auto bad = std::ranges::find_if_not(values, FitsInt32); bad != values.end()) {
    return Invalid(path.string(), " has ", absl::StrFormat("%.15g", *bad),
                   ", which is not a 32-bit whole number");
  }
  return std::vector<int32_t>(values.begin(), values.end());
}

}  // namespace

absl::StatusOr<Tensor> ReadDescriptors(const Path& path) {
  OCULA_ASSIGN_OR_RETURN(Tensor file, ReadTensorFile(path));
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
    case ElementType::kInt64: {
      OCULA_ASSIGN_OR_RETURN(std::vector<int32_t> values, ToInt32(file, path));
      return Tensor::FromVector(shape, std::move(values));
    }
    default:
      if (shape == file.shape()) return file;
      return Tensor::FromBytes({file.type(), shape}, file.ToBytes());
  }
}

absl::StatusOr<Tensor> ReadPixels(const Path& path) {
  OCULA_ASSIGN_OR_RETURN(Tensor pixels, ReadTensorFile(path));
  const ElementType type = pixels.type();
  if (type == ElementType::kUint8 || type == ElementType::kUint16 || type == ElementType::kFloat32)
    return pixels;
  return Tensor::FromVector(pixels.shape(), pixels.ToVector<float>());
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

absl::StatusOr<std::vector<int32_t>> ReadIntegerRows(const Path& path,
                                                     const std::vector<std::string>& columns) {
  if (!HasExtension(path, ".npy")) {
    OCULA_ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
    return Prefixed(absl::StrCat("cannot read ", path.string(), ": "),
                    ParseIntegerRows(text, columns));
  }
  OCULA_ASSIGN_OR_RETURN(const Tensor file, ReadTensorFile(path));
  if (!file.empty() && file.shape().back() != std::ssize(columns)) {
    return Invalid(path.string(), " is ", file.spec().ToString(), "; each row must be ",
                   absl::StrJoin(columns, ", "));
  }
  return ToInt32(file, path);
}

absl::StatusOr<Tensor> ReadRectangles(const Path& path) {
  OCULA_ASSIGN_OR_RETURN(std::vector<int32_t> numbers,
                         ReadIntegerRows(path, {"x", "y", "width", "height"}));
  const Shape shape = {std::ssize(numbers) / 4, 4};
  return Tensor::FromVector(shape, std::move(numbers));
}

}  // namespace ocula::cli
