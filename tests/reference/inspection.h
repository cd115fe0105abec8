// Blurs, sampling and connected components, as plainly as they can be written.
#pragma once

#include <functional>
#include <vector>

#include "ocula/morphology_options.h"
#include "ocula/tensor.h"

namespace ocula::reference {

// An image with a border that has no end.
class Bordered {
 public:
  Bordered(const Tensor& image, Border border, double constant = 0);

  double at(int x, int y, int channel) const;
  double Bilinear(double x, double y, int channel) const;

 private:
  TensorSpec spec_;
  std::vector<double> values_;
  Border border_;
  double constant_;
};

// `reduce` of the window around each element, which it is given row by row.
std::vector<double> OverWindows(const Tensor& image, Size window, Border border,
                                const std::function<double(std::vector<double>&)>& reduce);

// Each pixel's label, numbered as OpenCV's are.
std::vector<int> Labels(const Tensor& mask, int connectivity);

// The row of statistics of each label from 0, with moments and the values of `image`.
std::vector<std::vector<double>> ComponentRows(const std::vector<int>& labels, const Tensor& image);

}  // namespace ocula::reference
