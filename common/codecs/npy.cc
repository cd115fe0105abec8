// NumPy's .npy format, versions 1 to 3: a Python dictionary that describes the array, then the
// elements. Either byte order and either axis order is read.
#include <algorithm>
#include <array>
#include <cstring>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/codecs/codecs.h"
#include "common/status.h"

namespace ocula::codecs {
namespace {

struct TypeCode {
  absl::string_view code;
  ElementType type;
};

// Booleans are read as uint8; the first code of a type is the one written.
constexpr std::array<TypeCode, 10> kTypeCodes = {{{"u1", ElementType::kUint8},
                                                  {"b1", ElementType::kUint8},
                                                  {"i1", ElementType::kInt8},
                                                  {"u2", ElementType::kUint16},
                                                  {"i2", ElementType::kInt16},
                                                  {"i4", ElementType::kInt32},
                                                  {"i8", ElementType::kInt64},
                                                  {"f2", ElementType::kFloat16},
                                                  {"f4", ElementType::kFloat32},
                                                  {"f8", ElementType::kFloat64}}};

struct Header {
  TensorSpec spec;
  bool big_endian = false;
  bool fortran_order = false;
};

// The dictionary's text from the value of `key` onwards.
absl::StatusOr<absl::string_view> ValueOf(absl::string_view dictionary, absl::string_view key) {
  const size_t colon = dictionary.find(':', dictionary.find(key));
  if (colon == absl::string_view::npos) return Invalid("the .npy header has no ", key);
  return absl::StripLeadingAsciiWhitespace(dictionary.substr(colon + 1));
}

absl::StatusOr<Shape> ParseShape(absl::string_view text) {
  if (!absl::ConsumePrefix(&text, "(")) return Invalid("the .npy header's shape is malformed");
  Shape shape;
  for (absl::string_view extent :
       absl::StrSplit(text.substr(0, text.find(')')), ',', absl::SkipWhitespace())) {
    absl::ConsumeSuffix(&extent, "L");  // Python 2's long integers.
    if (!absl::SimpleAtoi(extent, &shape.emplace_back())) {
      return Invalid("the .npy header's shape is malformed");
    }
  }
  return shape;
}

absl::StatusOr<Header> ParseHeader(absl::string_view dictionary) {
  OCULA_ASSIGN_OR_RETURN(absl::string_view type, ValueOf(dictionary, "descr"));
  OCULA_ASSIGN_OR_RETURN(const absl::string_view order, ValueOf(dictionary, "fortran_order"));
  OCULA_ASSIGN_OR_RETURN(const absl::string_view shape, ValueOf(dictionary, "shape"));

  // A quote, the byte order, the code and a quote, as in '<f4'.
  type = absl::StripTrailingAsciiWhitespace(type.substr(0, type.find_first_of(",}")));
  const absl::string_view code = type.size() == 5 ? type.substr(2, 2) : "";
  const auto* known = std::ranges::find(kTypeCodes, code, &TypeCode::code);
  if (known == kTypeCodes.end()) {
    return Invalid("the .npy file's type is ", absl::CHexEscape(type.substr(0, 20)),
                   "; it must be bool, uint8, uint16, a signed integer or a float");
  }
  Header header{.spec = {.type = known->type},
                .big_endian = type[1] == '>',
                .fortran_order = absl::StartsWith(order, "True")};
  OCULA_ASSIGN_OR_RETURN(header.spec.shape, ParseShape(shape));
  return header;
}

// The elements of `stored` in C order and little-endian.
std::string Normalise(const Header& header, const std::byte* stored) {
  const Shape& shape = header.spec.shape;
  const int64_t size = SizeOf(header.spec.type);
  std::string bytes(header.spec.bytes(), 0);
  for (int64_t index = 0; index < std::ssize(bytes) / size; ++index) {
    int64_t source = index;
    if (header.fortran_order) {
      source = 0;
      for (int64_t axis = std::ssize(shape) - 1, rest = index; axis >= 0; --axis) {
        source = source * shape[axis] + rest % shape[axis];
        rest /= shape[axis];
      }
    }
    char* element = bytes.data() + index * size;
    std::memcpy(element, stored + source * size, size);
    if (header.big_endian) std::reverse(element, element + size);
  }
  return bytes;
}

// Leaves `file` at its elements.
absl::StatusOr<absl::string_view> TakeDictionary(absl::string_view& file) {
  constexpr size_t kLengthOffset = kNpyMagic.size() + 2;
  if (file.size() < kLengthOffset + 4) return Invalid("the .npy header is truncated");
  const size_t length_bytes = file[kNpyMagic.size()] == 1 ? 2 : 4;
  uint32_t length = 0;
  std::memcpy(&length, file.data() + kLengthOffset, length_bytes);
  file.remove_prefix(kLengthOffset + length_bytes);
  if (file.size() < length) return Invalid("the .npy header is truncated");
  return std::exchange(file, file.substr(length)).substr(0, length);
}

absl::StatusOr<Tensor> DecodeArray(absl::string_view dictionary, absl::string_view elements) {
  OCULA_ASSIGN_OR_RETURN(const Header header, ParseHeader(dictionary));
  OCULA_ASSIGN_OR_RETURN(
      Tensor stored,
      Prefixed("the .npy file's ", Tensor::FromBytes(header.spec, std::string(elements))));
  if (!header.big_endian && !header.fortran_order) return stored;
  return Tensor::FromBytes(header.spec, Normalise(header, stored.row(0)));
}

}  // namespace

absl::StatusOr<Tensor> DecodeNpy(absl::string_view file) {
  OCULA_ASSIGN_OR_RETURN(const absl::string_view dictionary, TakeDictionary(file));
  return DecodeArray(dictionary, file);
}

std::optional<absl::StatusOr<Tensor>> DecodeNpyHashes(absl::string_view file) {
  const absl::string_view dictionary = TakeDictionary(file).value_or("");
  if (!absl::StrContains(dictionary, "u8'")) return std::nullopt;
  // The same bits, in a type that tensors have.
  absl::StatusOr<Tensor> words =
      DecodeArray(absl::StrReplaceAll(dictionary, {{"u8'", "i8'"}}), file);
  if (!words.ok() || words->shape().size() > 2) return words;
  return Tensor::FromBytes({ElementType::kUint8, {words->spec().rows(), words->spec().row_bytes()}},
                           words->ToBytes());
}

std::string NpyHeader(absl::string_view type, const Shape& shape) {
  constexpr size_t kPreambleBytes = kNpyMagic.size() + 4;
  std::string dictionary =
      absl::StrCat("{'descr': ", type, ", 'fortran_order': False, 'shape': (",
                   absl::StrJoin(shape, ", "), shape.size() == 1 ? ",), }" : "), }");
  // The format wants the elements to start on a multiple of 64 bytes.
  dictionary.append(63 - (kPreambleBytes + dictionary.size()) % 64, ' ').push_back('\n');
  const std::string version_and_length = {1, 0, static_cast<char>(dictionary.size() & 255),
                                          static_cast<char>(dictionary.size() >> 8)};
  return absl::StrCat(kNpyMagic, version_and_length, dictionary);
}

std::string NpyType(ElementType type) {
  return absl::StrCat(SizeOf(type) == 1 ? "'|" : "'<",
                      std::ranges::find(kTypeCodes, type, &TypeCode::type)->code, "'");
}

absl::StatusOr<std::string> EncodeNpy(const Tensor& tensor) {
  return NpyHeader(NpyType(tensor.type()), tensor.shape()) + tensor.ToBytes();
}

}  // namespace ocula::codecs
