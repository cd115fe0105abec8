// From proto/ocula/v1/components.proto.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ocula/tensor.h"

namespace ocula {

// generated: struct ComponentOptions

struct ComponentOptions {
  // With 8, pixels that touch at a corner are connected. 4 or 8.
  int connectivity = 8;
  // Keeps only components of at least this area. At least 0, in pixels.
  int min_area = 0;
  // Keeps only components of at most this area. At least 1, in pixels.
  std::optional<int> max_area;
  // Leaves out components that touch the image's border.
  bool clear_border = false;
  // Adds each one's angle and axes to the statistics.
  bool moments = false;
  // Starts the statistics with a row for the pixels that are zero, as OpenCV does.
  bool background = false;
  // Returns each pixel's label.
  bool labels = false;
  // Returns a mask of the components that were kept.
  bool filtered = false;
  // Returns the statistics. Without them, it is still known how many there are.
  bool stats = true;

  bool operator==(const ComponentOptions&) const = default;
};
// end generated

// One column of a result that is a table.
struct ResultColumn {
  std::string name;
  ElementType type = ElementType::kFloat64;  // The least that holds its values.
};

// Those of the statistics. `has_image` is whether a second image was measured.
inline std::vector<ResultColumn> ComponentColumns(bool has_moments, bool has_image) {
  std::vector<ResultColumn> columns;
  const auto add = [&columns](ElementType type, std::initializer_list<const char*> names) {
    for (const char* name : names) columns.push_back({name, type});
  };
  add(ElementType::kInt32, {"label", "x", "y", "width", "height", "area"});
  add(ElementType::kFloat64, {"center_x", "center_y"});
  if (has_moments) add(ElementType::kFloat32, {"angle", "major_axis", "minor_axis"});
  if (has_image) add(ElementType::kFloat32, {"mean", "min", "max"});
  return columns;
}

}  // namespace ocula
