// The .fvecs, .ivecs and .bvecs formats of descriptor data sets: each row is its length, as int32,
// and then its elements.
#include <cstring>

#include "common/codecs/codecs.h"
#include "common/status.h"

namespace ocula::codecs {
namespace {

int32_t LengthAt(const std::string& file, int64_t offset) {
  int32_t length = 0;
  std::memcpy(&length, file.data() + offset, sizeof length);
  return length;
}

}  // namespace

absl::StatusOr<Tensor> DecodeVecs(ElementType type, std::string file) {
  constexpr int64_t kLengthBytes = sizeof(int32_t);
  if (file.empty()) return Tensor::FromBytes({type, {0, 0}}, "");
  const int64_t size = std::ssize(file);
  if (size < kLengthBytes) return Invalid("the file ends inside row 0");
  const int64_t length = LengthAt(file, 0);
  if (length < 1) return Invalid("row 0 has length ", length, "; it must be at least 1");
  const int64_t stride = kLengthBytes + length * SizeOf(type);
  for (int64_t offset = 0; offset < size; offset += stride) {
    if (offset + stride > size) {
      return Invalid("the file ends inside row ", offset / stride, ", of ", length, " ",
                     NameOf(type), " elements");
    }
    if (LengthAt(file, offset) != length) {
      return Invalid("row ", offset / stride, " has length ", LengthAt(file, offset),
                     " and row 0 has ", length, "; are the elements really ", NameOf(type), "?");
    }
  }
  const auto owner = std::make_shared<const std::string>(std::move(file));
  return Tensor::View({type, {size / stride, length}},
                      std::as_bytes(std::span(*owner)).subspan(kLengthBytes), stride, owner);
}

}  // namespace ocula::codecs
