// What template matching's planners share about its kernels. The template is called the pattern.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/core/plan_builder.h"
#include "ocula/geometry.h"
#include "ocula/template_options.h"

namespace ocula::engine::templates {

#include "kernels/template/tasks.inc"

// The tensors of a valid request.
struct Inputs {
  // How many positions the pattern has in the image.
  Size positions() const {
    return {image.width() - pattern.width() + 1, image.height() - pattern.height() + 1};
  }
  int channels() const { return static_cast<int>(image.spec.channels()); }
  bool has_weights() const { return mask && IsFloat(mask->spec.type); }
  // Whether every sum is a whole number.
  bool is_exact() const { return !IsFloat(image.spec.type) && !has_weights(); }
  Address mask_address() const { return mask ? mask->address : Address(); }
  // The same with only the part of the image that gives these rows of scores.
  Inputs Band(int first_row, int rows) const;

  DeviceTensor image;
  DeviceTensor pattern;
  std::optional<DeviceTensor> mask;
  Origin origin;  // Of those two, with the method.
};

// Which of its windows' own sums a method needs.
struct WindowSums {
  bool sums = false;
  bool squares = false;
};

// The planes of a band that ScoresTask names. Only the products are always there.
struct Correlations {
  Address products;
  Address squares;
  Address sums;
  Address weighted_sums;  // Only from transforms.
  int pitch = 0;
  // Only from transforms, and for sums that are not exact.
  FftGrid grid{};
  Address largest;
};

Pixels PixelsOf(const std::optional<DeviceTensor>& tensor);
Method MethodOf(TemplateMethod method);

inline bool UsesStrips(const DeviceTraits& device) { return device.kernels == DeviceKind::kCpu; }

// The file that says how many of four neighbouring lines one work-item takes, and that number.
inline std::string LanesFile(const DeviceTraits& device) {
  return UsesStrips(device) ? "template/lanes_four.cl" : "template/lanes_one.cl";
}
inline int LanesOf(const DeviceTraits& device) { return UsesStrips(device) ? 4 : 1; }

// The files come after those that every program starts with. On a CPU a group is one work-item.
ProgramSpec ProgramOf(const DeviceTraits& device, std::vector<std::string> files,
                      int gpu_group_size, std::vector<std::string> defines = {});

// How many groups should share `count` pieces of work.
int WorkersFor(const DeviceTraits& device, int64_t count);

}  // namespace ocula::engine::templates
