// Correlation by Fourier transforms, as in kernels/template/correlate.cl.
#pragma once

#include <map>

#include "engine/ops/template/kernels.h"

namespace ocula::engine::templates {

// Correlates the bands of one image. It must not outlive the plan, and is not thread-safe.
class FftPlanner {
 public:
  // `pivots` is what kFactorWeightedValue subtracts, as a float for each channel. None means zeros.
  FftPlanner(PlanBuilder& plan, const Inputs& inputs, Address pivots);

  // A band whose rows of scores are a multiple of this wastes nothing.
  int tile_rows() const { return grid_.step_y; }

  // Its planes are of float64.
  Correlations Plan(const Inputs& band, WindowSums wanted);

 private:
  // One factor of a band, or of the pattern, with its columns transformed.
  struct Spectrum {
    Address ChannelAt(int channel) const;

    Address address;
    Columns columns;
    FftGrid grid;
    int rows = 0;     // Of scores.
    Address largest;  // Of each pair's values, as floats, unless sums are exact.
  };

  int pitch() const { return 2 * grid_.pairs_across * grid_.step_x; }

  Spectrum Transform(const Inputs& band, int factor);
  Address CorrelateEachChannel(const Spectrum& image, int pattern_factor);
  // It uses the spectrum up.
  Address CorrelateAllChannels(const Spectrum& image, int pattern_factor);
  Spectrum TransformColumns(const DeviceTensor& source, const FftGrid& grid, int quads, int factor,
                            Address largest);
  const Spectrum& Pattern(int factor);
  Address Correlate(const Spectrum& image, const Spectrum& pattern, const Spectrum& target,
                    int planes);
  Address NewLines(int workers, int length);
  void AddTransformWork(int64_t quads, int length);

  PlanBuilder& plan_;
  const Inputs inputs_;
  const Address pivots_;
  const FftGrid grid_;  // Of one row of tiles.
  const ProgramSpec row_program_;
  const ProgramSpec column_program_;
  const Address row_roots_;
  const Address column_roots_;
  std::map<int, Spectrum> patterns_;  // By factor.
};

}  // namespace ocula::engine::templates
