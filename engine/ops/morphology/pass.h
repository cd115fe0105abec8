// One erosion or dilation on the device, and what its two families of kernels share.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/core/plan_builder.h"
#include "engine/ops/morphology/steps.h"

namespace ocula::engine::morphology {

#include "kernels/morphology/tasks.inc"

// A rectangle of a tensor on the device, as an image by itself. Its rows need not be aligned.
struct ImageView {
  ImageView() = default;
  explicit ImageView(const DeviceTensor& tensor)
      : spec(tensor.spec), address(tensor.address), pitch(tensor.pitch()) {}

  Rect whole() const;
  ImageView Crop(const Rect& rect) const;

  TensorSpec spec;
  Address address;
  int pitch = 0;  // In elements.
};

// What lies outside a pass's source.
struct Outside {
  Border border = Border::kIgnore;
  double value = 0;
};

enum class Extreme { kMinimum, kMaximum };

// What to make of a source.
struct PassOutput {
  Rect window;  // The pixels that are wanted.
  Extreme extreme = Extreme::kMinimum;
  Store store = kStoreResult;
  ImageView other;  // Of the window's size, if `store` needs it.
};

// An element that has been placed among a plan's constants. Each call adds to that plan, which must
// outlive it, and returns a new image of the window's size.
using Pass = std::function<DeviceTensor(const ImageView& source, const PassOutput& output)>;

// On a GPU, a taller rectangle is quicker as a row and then a column.
inline constexpr int kTallestWholeRectangle = 48;

// These make a Pass for sources of the type and channels of `image`.
Pass MakeTilesPass(PlanBuilder& plan, const TensorSpec& image, const std::vector<ElementRun>& runs,
                   const Outside& outside);
Pass MakeStripsPass(PlanBuilder& plan, const TensorSpec& image, const std::vector<ElementRun>& runs,
                    const Outside& outside);

// The OpenCL C type of `count` unsigned numbers of `bytes` each.
std::string UnsignedTypeName(int bytes, int count = 1);

// The mathematics for words of `per_word` pixels. The caller adds its own files and values.
ProgramSpec MorphologyProgram(ElementType type, int per_word, int group_size);

// Four pixels of `value`, rounded and saturated.
Address PlaceBorderValue(PlanBuilder& plan, ElementType type, double value);

// `image` at another size.
TensorSpec Resized(TensorSpec image, int width, int height);

MorphologySource DescribeSource(const ImageView& source, const Rect& window, const Rect& bounds,
                                Border border);
MorphologyTarget DescribeTarget(const DeviceTensor& target, const PassOutput& output);

}  // namespace ocula::engine::morphology
