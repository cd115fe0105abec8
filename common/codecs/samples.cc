#include "common/codecs/samples.h"

#include <cstring>

namespace ocula::codecs {
namespace {

template <int kSize, int kChannels>
void ReverseColours(const uint8_t* stored, int64_t count, uint8_t* target) {
  constexpr int64_t kPixelBytes = int64_t{kSize} * kChannels;
  for (int64_t at = 0; at < count * kPixelBytes; at += kPixelBytes) {
    for (int64_t channel = 0; channel < kChannels; ++channel) {
      const int64_t sample = channel < 3 ? 2 - channel : channel;
      std::memcpy(target + at + channel * kSize, stored + at + sample * kSize, kSize);
    }
  }
}

template <int kSize>
void CopySamples(const uint8_t* stored, int64_t count, int64_t channels, uint8_t* target) {
  if (channels == 3) return ReverseColours<kSize, 3>(stored, count, target);
  if (channels == 4) return ReverseColours<kSize, 4>(stored, count, target);
  std::memcpy(target, stored, count * kSize);
}

}  // namespace

void CopyAsBgr(const uint8_t* stored, int64_t count, const TensorSpec& spec, uint8_t* target) {
  switch (SizeOf(spec.type)) {
    case 1:
      return CopySamples<1>(stored, count, spec.channels(), target);
    case 2:
      return CopySamples<2>(stored, count, spec.channels(), target);
    case 4:
      return CopySamples<4>(stored, count, spec.channels(), target);
    default:
      return CopySamples<8>(stored, count, spec.channels(), target);
  }
}

}  // namespace ocula::codecs
