#include "ocula/tensor.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "absl/strings/str_join.h"
#include "common/huge_pages.h"
#include "common/status.h"

namespace ocula {
namespace {

static_assert(std::endian::native == std::endian::little, "Tensors are little-endian.");

constexpr int64_t kMaxExtent = std::numeric_limits<int32_t>::max();
// Far above any real tensor, and far enough below 2^63 for sums and padding to be safe.
constexpr int64_t kMaxBytes = int64_t{1} << 48;

struct TypeFacts {
  const char* name;
  int size;
};

const TypeFacts& FactsOf(ElementType type) {
  static constexpr std::array<TypeFacts, 9> kFacts = {{{"uint8", 1},
                                                       {"int8", 1},
                                                       {"uint16", 2},
                                                       {"int16", 2},
                                                       {"int32", 4},
                                                       {"int64", 8},
                                                       {"float16", 2},
                                                       {"float32", 4},
                                                       {"float64", 8}}};
  return kFacts.at(static_cast<size_t>(type) - 1);
}

struct Half {
  uint16_t bits;

  float value() const {
    const int exponent = (bits >> 10) & 31;
    const auto fraction = static_cast<float>(bits & 1023);
    float magnitude = std::ldexp(fraction + 1024, exponent - 25);
    if (exponent == 0) magnitude = std::ldexp(fraction, -24);
    if (exponent == 31) magnitude = fraction == 0 ? INFINITY : NAN;
    return (bits & 0x8000) != 0 ? -magnitude : magnitude;
  }
};

template <typename From, typename To>
std::vector<To> Convert(const Tensor& tensor) {
  if (tensor.empty()) return {};
  std::vector<From> packed(tensor.spec().bytes() / sizeof(From));
  tensor.CopyTo(packed.data(), tensor.spec().row_bytes());
  if constexpr (std::is_same_v<From, To>) {
    return packed;
  } else if constexpr (std::is_same_v<From, Half>) {
    std::vector<To> converted(packed.size());
    std::ranges::transform(packed, converted.begin(), &Half::value);
    return converted;
  } else {
    return std::vector<To>(packed.begin(), packed.end());
  }
}

}  // namespace

int SizeOf(ElementType type) { return FactsOf(type).size; }
bool IsFloat(ElementType type) { return type >= ElementType::kFloat16; }
std::string NameOf(ElementType type) { return FactsOf(type).name; }

absl::Status TensorSpec::Validate() const {
  if (shape.empty() || shape.size() > 4) {
    return Invalid("shape has ", shape.size(), " extents; it must have 1 to 4");
  }
  int64_t size = SizeOf(type);
  for (const int64_t extent : shape) {
    if (extent < 0 || extent > kMaxExtent) {
      return Invalid("shape is [", absl::StrJoin(shape, ", "), "]; each extent must be from 0 to ",
                     kMaxExtent);
    }
    // A zero extent must not hide an overflow among the others.
    if (__builtin_mul_overflow(size, std::max<int64_t>(extent, 1), &size) || size > kMaxBytes) {
      return Invalid("shape is [", absl::StrJoin(shape, ", "), "], whose size in bytes overflows");
    }
  }
  return absl::OkStatus();
}

int64_t TensorSpec::row_elements() const {
  int64_t count = 1;
  for (size_t axis = 1; axis < shape.size(); ++axis) count *= shape[axis];
  return count;
}

std::string TensorSpec::ToString() const {
  return absl::StrCat(NameOf(type), " [", absl::StrJoin(shape, ", "), "]");
}

absl::StatusOr<Tensor> Tensor::View(TensorSpec spec, std::span<const std::byte> bytes,
                                    int64_t row_stride, std::shared_ptr<const void> owner) {
  OCULA_RETURN_IF_ERROR(spec.Validate());
  const int64_t row_bytes = spec.row_bytes();
  if (row_stride == 0) row_stride = row_bytes;
  if (row_stride < row_bytes) {
    return Invalid("row_stride is ", row_stride, "; it must be 0 or at least the ", row_bytes,
                   " bytes in a row of ", spec.ToString());
  }
  if (row_stride > kMaxBytes / std::max<int64_t>(spec.rows(), 1)) {
    return Invalid("row_stride is ", row_stride, ", so the size in bytes overflows");
  }
  const int64_t most = spec.rows() * row_stride;
  const int64_t least = spec.bytes() == 0 ? 0 : most - (row_stride - row_bytes);
  if (std::ssize(bytes) < least || std::ssize(bytes) > most) {
    return Invalid("data has ", bytes.size(), " bytes, but ", spec.ToString(),
                   least == most ? "" : absl::StrCat(" with row_stride ", row_stride), " needs ",
                   least, least == most ? "" : absl::StrCat(" to ", most));
  }
  Tensor tensor;
  tensor.spec_ = std::move(spec);
  tensor.data_ = bytes.data();
  tensor.row_stride_ = row_stride;
  tensor.owner_ = std::move(owner);
  return tensor;
}

absl::StatusOr<Tensor> Tensor::FromBytes(TensorSpec spec, std::string bytes) {
  auto owner = std::make_shared<const std::string>(std::move(bytes));
  return View(std::move(spec), std::as_bytes(std::span(*owner)), 0, owner);
}

Tensor Tensor::Slice(int64_t first, int64_t count) const {
  Tensor slice = *this;
  slice.spec_.shape[0] = count;
  slice.data_ = row(first);
  return slice;
}

WritableBytes AllocateBytes(int64_t count) {
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): a vector would clear it.
  std::shared_ptr<std::byte[]> block = std::make_unique_for_overwrite<std::byte[]>(count);
  PreferHugePages(block.get(), count);
  return {{block.get(), static_cast<size_t>(count)}, std::move(block)};
}

Tensor Tensor::Clone() const {
  auto [bytes, block] = AllocateBytes(spec_.bytes());
  CopyTo(bytes.data(), spec_.row_bytes());
  return *View(spec_, bytes, 0, std::move(block));
}

void Tensor::CopyTo(void* target, int64_t target_stride) const {
  if (empty()) return;
  const int64_t row_bytes = spec_.row_bytes();
  if (row_stride_ == row_bytes && target_stride == row_bytes) {
    std::memcpy(target, data_, spec_.bytes());
    return;
  }
  for (int64_t y = 0; y < spec_.rows(); ++y) {
    std::memcpy(static_cast<std::byte*>(target) + y * target_stride, row(y), row_bytes);
  }
}

std::string Tensor::ToBytes() const {
  std::string bytes;
  if (empty()) return bytes;
  // Appending writes each byte once; resizing first would write it twice.
  bytes.reserve(spec_.bytes());
  const bool packed = row_stride_ == spec_.row_bytes();
  const int64_t piece_bytes = packed ? spec_.bytes() : spec_.row_bytes();
  for (int64_t y = 0; y < (packed ? 1 : spec_.rows()); ++y) {
    bytes.append(reinterpret_cast<const char*>(row(y)), piece_bytes);
  }
  return bytes;
}

template <typename T>
std::vector<T> Tensor::ToVector() const {
  switch (type()) {
    case ElementType::kUint8:
      return Convert<uint8_t, T>(*this);
    case ElementType::kInt8:
      return Convert<int8_t, T>(*this);
    case ElementType::kUint16:
      return Convert<uint16_t, T>(*this);
    case ElementType::kInt16:
      return Convert<int16_t, T>(*this);
    case ElementType::kInt32:
      return Convert<int32_t, T>(*this);
    case ElementType::kInt64:
      return Convert<int64_t, T>(*this);
    case ElementType::kFloat16:
      return Convert<Half, T>(*this);
    case ElementType::kFloat32:
      return Convert<float, T>(*this);
    case ElementType::kFloat64:
      return Convert<double, T>(*this);
  }
  return {};
}

template std::vector<uint8_t> Tensor::ToVector() const;
template std::vector<int8_t> Tensor::ToVector() const;
template std::vector<uint16_t> Tensor::ToVector() const;
template std::vector<int16_t> Tensor::ToVector() const;
template std::vector<int32_t> Tensor::ToVector() const;
template std::vector<int64_t> Tensor::ToVector() const;
template std::vector<float> Tensor::ToVector() const;
template std::vector<double> Tensor::ToVector() const;

}  // namespace ocula
