#include "engine/ops/template/direct.h"

#include "engine/core/arithmetic.h"

namespace ocula::engine::templates {
namespace {

constexpr int kGroupSize = 256;
constexpr int kOwnRows = 4;
constexpr Size kTile = {128, kGroupSize / 32 * kOwnRows};
constexpr int kPieceHeight = 32;

// Without NVIDIA's instructions a piece is held as floats, which take more room.
int PieceWidth(const DeviceTraits& device) { return device.has_ptx ? 64 : 32; }

double WorkPerProduct(const DeviceTraits& device) { return device.has_ptx ? 0.35 : 2; }

}  // namespace

bool PrefersDirect(const DeviceTraits& device, const Inputs& inputs) {
  // What transforms cost for each pixel on a GPU that is quick at float64.
  constexpr double kTransformWork = 5500;
  if (inputs.mask || !inputs.is_exact()) return false;
  if (!device.has_float64) return true;
  const int products = inputs.pattern.width() * inputs.pattern.height();
  return !UsesStrips(device) && products * WorkPerProduct(device) <= kTransformWork;
}

Planes PlanDirect(PlanBuilder& plan, const Inputs& band) {
  DeviceTraits device = plan.device();
  device.kernels = DeviceKind::kGpu;
  const ProgramSpec program = ProgramOf(
      device,
      {device.has_ptx ? "common/bytes_ptx.cl" : "common/bytes_portable.cl", "template/direct.cl"},
      kGroupSize,
      {Define("OWN_ROWS", kOwnRows), Define("PIECE_WIDTH", PieceWidth(device)),
       Define("PIECE_HEIGHT", kPieceHeight)});

  const int pitch = Narrow(RoundUp(band.positions().width, kTile.width));
  const int64_t sums = pitch * RoundUp(band.positions().height, kTile.height);
  const Address products = plan.NewBuffer(sums * SizeOf(ElementType::kInt64));
  plan.AddLaunch({program, "template_direct"},
                 DirectTask{.at = {band.image.address, band.pattern.address, products},
                            .image = PixelsOf(band.image),
                            .pattern = PixelsOf(band.pattern),
                            .products_pitch = pitch},
                 sums / kTile.width / kTile.height);
  plan.AddWork(WorkPerProduct(device) * static_cast<double>(sums * band.pattern.spec.bytes()));
  return {products, pitch};
}

}  // namespace ocula::engine::templates
