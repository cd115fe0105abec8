#include "engine/ops/template/direct.h"

#include "engine/core/arithmetic.h"

namespace ocula::engine::templates {
namespace {

constexpr int kGroupSize = 256;
constexpr int kOwnRows = 4;
constexpr Size kTile = {128, kGroupSize / 32 * kOwnRows};
constexpr int kPieceHeight = 32;

// What follows from the form in which a device multiplies bytes. Floats take more room, and hold
// only 258 products exactly.
struct Multiplier {
  const char* file;
  int piece_width;
  int sum_words;
  double work_per_product;
};

Multiplier MultiplierOf(const DeviceTraits& device) {
  if (device.has_ptx) return {"common/bytes_ptx.cl", 64, 17, 0.35};
  return {"common/bytes_portable.cl", 32, 2, 1};
}

}  // namespace

bool PrefersDirect(const DeviceTraits& device, const Inputs& inputs) {
  if (!inputs.is_exact()) return false;
  if (!device.has_float64) return true;
  // For each pixel of one transform, of which there is one for each channel and one back. An H200
  // needs 500, but most GPUs are far slower at float64.
  constexpr double kTransformWork = 750;
  // A mask multiplies the direct work by four, and the transforms' by less than three.
  const double passes = inputs.channels() * (inputs.mask ? 1.5 : 1);
  const int products = inputs.pattern.width() * inputs.pattern.height();
  return !UsesStrips(device) && passes * products * MultiplierOf(device).work_per_product <=
                                    (inputs.channels() + 1) * kTransformWork;
}

Correlations PlanDirect(PlanBuilder& plan, const Inputs& band, WindowSums wanted) {
  DeviceTraits device = plan.device();
  device.kernels = DeviceKind::kGpu;
  const Multiplier multiplier = MultiplierOf(device);
  plan.StartLaunch(
      {ProgramOf(device, {multiplier.file, "template/direct.cl"}, kGroupSize,
                 {Define("OWN_ROWS", kOwnRows), Define("PIECE_WIDTH", multiplier.piece_width),
                  Define("PIECE_HEIGHT", kPieceHeight), Define("SUM_WORDS", multiplier.sum_words)}),
       "template_direct"});

  const int pitch = Narrow(RoundUp(band.positions().width, kTile.width));
  const int rows = band.positions().height;
  const int64_t plane_bytes = int64_t{pitch} * rows * SizeOf(ElementType::kInt64);
  const int64_t tiles = pitch / kTile.width * DivideUp(rows, kTile.height);
  const auto correlate = [&](int image_factor, int pattern_factor, int planes) {
    const Address sums = plan.NewBuffer(planes * plane_bytes);
    for (int plane = 0; plane < planes; ++plane) {
      plan.AddTask(DirectTask{.at = {band.image.address, band.pattern.address, band.mask_address(),
                                     sums + plane * plane_bytes},
                              .image = PixelsOf(band.image),
                              .pattern = PixelsOf(band.pattern),
                              .mask = PixelsOf(band.mask),
                              .image_factor = image_factor,
                              .pattern_factor = pattern_factor,
                              .first_channel = plane,
                              .channels = band.channels() / planes,
                              .sums_pitch = pitch,
                              .sums_rows = rows},
                   tiles);
    }
    const int digits = image_factor == kFactorSquaredValue ? 2 : 1;
    plan.AddWork(multiplier.work_per_product * digits * kTile.width * kTile.height *
                 static_cast<double>(tiles * band.pattern.spec.bytes()));
    return sums;
  };

  // The longest tasks go first.
  Correlations found{.pitch = pitch};
  if (wanted.squares) found.squares = correlate(kFactorSquaredValue, kFactorSquaredWeight, 1);
  found.products = correlate(kFactorValue, kFactorWeightedValue, 1);
  if (wanted.sums) found.sums = correlate(kFactorValue, kFactorWeight, band.channels());
  return found;
}

}  // namespace ocula::engine::templates
