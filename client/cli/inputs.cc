#include "client/cli/inputs.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "common/file_io.h"
#include "common/status.h"
#include "ocula/files.h"

namespace ocula::cli {
namespace {

bool FitsInt32(double value) {
  return value == std::trunc(value) && value >= std::numeric_limits<int32_t>::min() &&
         value <= std::numeric_limits<int32_t>::max();
}

absl::StatusOr<std::vector<int32_t>> ToInt32(const Tensor& tensor, const Path& path) {
  const std::vector<double> values = tensor.ToVector<double>();
  if (const auto bad = std::ranges::find_if_not(values, FitsInt32); bad != values.end()) {
    return Invalid(path.string(), " has ", absl::StrFormat("%.15g", *bad),
                   ", which is not a 32-bit whole number");
  }
  return std::vector<int32_t>(values.begin(), values.end());
}

using Cells = std::vector<std::string>;

// None for a blank line or a comment. A # with no space after it starts a spreadsheet's error.
Cells CellsOf(absl::string_view line) {
  const std::string plain = absl::StrReplaceAll(line.substr(0, line.find("# ")), {{"\"", ""}});
  if (plain.find_first_not_of("#;\t, ") == std::string::npos) return {};
  // Where there is a separator, a space inside a cell is not another.
  const size_t separator = plain.find_first_of(";\t,");
  if (separator == std::string::npos) return absl::StrSplit(plain, ' ', absl::SkipWhitespace());
  Cells cells = absl::StrSplit(plain, plain[separator]);
  for (std::string& cell : cells) absl::StripAsciiWhitespace(&cell);
  return cells;
}

// Where the columns are among a line's cells.
struct Layout {
  size_t cells = 0;
  std::vector<size_t> places;
};

// Nothing unless it names every column, if only by its start, as "w" does "width".
std::optional<Layout> ParseHeader(const Cells& cells, const Cells& columns) {
  Layout layout{cells.size()};
  for (const std::string& column : columns) {
    const auto shared = [&](const std::string& cell) {
      return absl::StartsWithIgnoreCase(column, cell) ? cell.size() : 0;
    };
    const auto best = std::ranges::max_element(cells, {}, shared);
    if (shared(*best) == 0) return std::nullopt;
    layout.places.push_back(best - cells.begin());
  }
  return layout;
}

bool AppendRow(const Cells& cells, const Layout& layout, std::vector<int32_t>& values) {
  if (cells.size() != layout.cells) return false;
  for (const size_t place : layout.places) {
    const double value = Notation<double>::Parse(cells[place]).value_or(NAN);
    if (!FitsInt32(value)) return false;
    values.push_back(static_cast<int32_t>(value));
  }
  return true;
}

absl::StatusOr<std::vector<int32_t>> ParseIntegerRows(absl::string_view text,
                                                      const Cells& columns) {
  constexpr size_t kShownBytes = 60;
  absl::ConsumePrefix(&text, "\xEF\xBB\xBF");
  Layout layout{columns.size(), std::vector<size_t>(columns.size())};
  std::iota(layout.places.begin(), layout.places.end(), 0);
  std::vector<int32_t> values;
  int number = 0;
  for (absl::string_view line : absl::StrSplit(text, absl::StrContains(text, '\n') ? '\n' : '\r')) {
    ++number;
    absl::ConsumeSuffix(&line, "\r");
    const Cells cells = CellsOf(line);
    if (cells.empty()) continue;
    if (const std::optional<Layout> header = ParseHeader(cells, columns)) {
      layout = *header;
    } else if (!AppendRow(cells, layout, values)) {
      return Invalid("line ", number, " is \"", line.substr(0, kShownBytes), "\"; it must have ",
                     layout.cells, " cells in UTF-8, with a whole number or the name for each of ",
                     absl::StrJoin(columns, ", "));
    }
  }
  return values;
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

}  // namespace ocula::cli
