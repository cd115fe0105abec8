#include "engine/ops/integral/kernels.h"

#include "engine/core/arithmetic.h"

namespace ocula::engine::integral {
namespace {

int PixelCode(ElementType type) {
  if (IsFloat(type)) return type == ElementType::kFloat32 ? kPixelFloat32 : kPixelFloat64;
  if (type == ElementType::kUint8) return kPixelUint8;
  return type == ElementType::kUint16 ? kPixelUint16 : kPixelInt16;
}

}  // namespace

SummedImage::SummedImage(const DeviceTensor& image, const Rect& region)
    : spec(image.spec),
      address(image.address + (region.y * DevicePitch(image.spec) +
                               region.x * spec.channels() * SizeOf(spec.type))),
      picture{.type = PixelCode(spec.type),
              .width = region.width,
              .height = region.height,
              .channels = Narrow(spec.channels()),
              .pitch = image.pitch()} {
  spec.shape[0] = region.height;
  spec.shape[1] = region.width;
}

int StoreCode(ElementType type) {
  if (IsFloat(type)) return type == ElementType::kFloat32 ? kStoreFloat32 : kStoreFloat64;
  return type == ElementType::kInt32 ? kStoreInt32 : kStoreInt64;
}

std::string WidestFloatFile(const DeviceTraits& device) {
  return device.has_float64 ? "integral/widest_double.cl" : "integral/widest_float.cl";
}

}  // namespace ocula::engine::integral
