// Middlebury's flow format: a tag, the width and height as int32, then float32 (x, y) vectors.
#include <cstring>

#include "common/codecs/codecs.h"
#include "common/status.h"

namespace ocula::codecs {
namespace {

struct Extent {
  int32_t width;
  int32_t height;
};

constexpr size_t kHeaderBytes = kFloMagic.size() + sizeof(Extent);

}  // namespace

absl::StatusOr<Tensor> DecodeFlo(absl::string_view file) {
  if (file.size() < kHeaderBytes) return Invalid("the .flo header is truncated");
  Extent extent{};
  std::memcpy(&extent, file.data() + kFloMagic.size(), sizeof extent);
  return Prefixed("the .flo file's ",
                  Tensor::FromBytes({ElementType::kFloat32, {extent.height, extent.width, 2}},
                                    std::string(file.substr(kHeaderBytes))));
}

absl::StatusOr<std::string> EncodeFlo(const Tensor& flow) {
  const TensorSpec& spec = flow.spec();
  if (spec.type != ElementType::kFloat32 || spec.shape.size() != 3 || spec.channels() != 2) {
    return Invalid(".flo holds float32 [height, width, 2], not ", spec.ToString(), "; use .npy");
  }
  const Extent extent{static_cast<int32_t>(spec.columns()), static_cast<int32_t>(spec.rows())};
  return absl::StrCat(kFloMagic,
                      absl::string_view(reinterpret_cast<const char*>(&extent), sizeof extent),
                      flow.ToBytes());
}

}  // namespace ocula::codecs
