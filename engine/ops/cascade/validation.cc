#include "engine/ops/cascade/validation.h"

#include <cmath>

#include "engine/core/checks.h"

namespace ocula::engine::cascade {
namespace {

constexpr int64_t kMaxStages = 256;
constexpr int64_t kMaxNodes = 65'536;
constexpr int64_t kMaxFeatures = 65'536;

absl::Status CheckFinite(absl::string_view field, float value) {
  if (std::isfinite(value)) return absl::OkStatus();
  return Invalid(field, " is ", value, "; it must be finite");
}

// Checks a list's length and then its items, whose errors continue from "FIELD[INDEX]".
template <typename Item, typename Check>
absl::Status CheckList(absl::string_view field, const std::vector<Item>& items, int64_t least,
                       int64_t most, const Check& check) {
  if (std::ssize(items) < least || std::ssize(items) > most) {
    return Invalid(field, " has ", items.size(), " items; it must have ",
                   least == most ? "" : absl::StrCat("from ", least, " to "), most);
  }
  for (size_t i = 0; i < items.size(); ++i) {
    if (const absl::Status status = check(items[i]); !status.ok())
      return Prefixed(absl::StrCat(field, "[", i, "]"), status);
  }
  return absl::OkStatus();
}

absl::Status CheckRectangle(const CascadeModel::Rectangle& rectangle, bool tilted, Size window) {
  const auto [x, y, width, height] = rectangle.area;
  OCULA_RETURN_IF_ERROR(CheckRange(".width", width, 1, window.width));
  OCULA_RETURN_IF_ERROR(CheckRange(".height", height, 1, window.height));
  if (x < (tilted ? height : 0) || x > window.width - width || y < 0 ||
      y > window.height - height - (tilted ? width : 0)) {
    return Invalid(" is ", width, "x", height, " at (", x, ", ", y, ")", tilted ? ", tilted" : "",
                   "; it must lie inside the window, which is ", window.width, "x", window.height);
  }
  return CheckFinite(".weight", rectangle.weight);
}

absl::Status CheckLbpFeature(const CascadeModel::Feature& feature, Size window) {
  if (feature.tilted) return Invalid(".tilted is set; an LBP feature must be upright");
  return CheckList(".rectangles", feature.rectangles, 1, 1, [window](const auto& cell) {
    const auto [x, y, width, height] = cell.area;
    OCULA_RETURN_IF_ERROR(CheckRange(".width", width, 1, window.width / 3));
    OCULA_RETURN_IF_ERROR(CheckRange(".height", height, 1, window.height / 3));
    return CheckRectangle({{x, y, 3 * width, 3 * height}}, /*tilted=*/false, window);
  });
}

absl::Status CheckChild(absl::string_view field, int child, int64_t parent, int64_t nodes) {
  if ((child <= 0 && child >= -nodes) || (child > parent && child < nodes)) return absl::OkStatus();
  return Invalid(field, " is ", child, "; it must be a leaf, from 0 to ", -nodes,
                 ", or a later one of the tree's ", nodes, " nodes, so that there is no cycle");
}

absl::Status CheckTree(const CascadeModel::Tree& tree, int64_t features, bool is_lbp) {
  const int64_t subset_words = is_lbp ? 8 : 0;
  const int64_t nodes = std::ssize(tree.nodes);
  const auto check_node = [&](const CascadeModel::Node& node) {
    const int64_t index = &node - tree.nodes.data();
    OCULA_RETURN_IF_ERROR(CheckChild(".left", node.left, index, nodes));
    OCULA_RETURN_IF_ERROR(CheckChild(".right", node.right, index, nodes));
    OCULA_RETURN_IF_ERROR(CheckRange<int64_t>(".feature", node.feature, 0, features - 1));
    OCULA_RETURN_IF_ERROR(CheckList(".subset", node.subset, subset_words, subset_words,
                                    [](int /*word*/) { return absl::OkStatus(); }));
    return CheckFinite(".threshold", node.threshold);
  };
  OCULA_RETURN_IF_ERROR(CheckList(".nodes", tree.nodes, 1, kMaxNodes, check_node));
  return CheckList(".leaves", tree.leaves, nodes + 1, nodes + 1,
                   [](float leaf) { return CheckFinite("", leaf); });
}

}  // namespace

absl::Status ValidateCascade(const CascadeModel& model) {
  using enum CascadeModel::FeatureType;
  OCULA_RETURN_IF_ERROR(CheckRange("cascade.feature_type", static_cast<int>(model.feature_type),
                                   static_cast<int>(kHaar), static_cast<int>(kLbp)));
  const bool is_lbp = model.feature_type == kLbp;
  const auto check_feature = [&](const CascadeModel::Feature& feature) {
    if (is_lbp) return CheckLbpFeature(feature, model.window);
    return CheckList(".rectangles", feature.rectangles, 1, 3, [&](const auto& rectangle) {
      return CheckRectangle(rectangle, feature.tilted, model.window);
    });
  };
  int64_t nodes = 0;
  const auto check_stage = [&](const CascadeModel::Stage& stage) {
    OCULA_RETURN_IF_ERROR(CheckFinite(".threshold", stage.threshold));
    return CheckList(".trees", stage.trees, 1, kMaxNodes, [&](const CascadeModel::Tree& tree) {
      nodes += std::ssize(tree.nodes);
      return CheckTree(tree, std::ssize(model.features), is_lbp);
    });
  };
  OCULA_RETURN_IF_ERROR(CheckRange("cascade.window.width", model.window.width, 3, kMaxWindowSide));
  OCULA_RETURN_IF_ERROR(
      CheckRange("cascade.window.height", model.window.height, 3, kMaxWindowSide));
  OCULA_RETURN_IF_ERROR(
      CheckList("cascade.features", model.features, 1, kMaxFeatures, check_feature));
  OCULA_RETURN_IF_ERROR(CheckList("cascade.stages", model.stages, 1, kMaxStages, check_stage));
  if (nodes <= kMaxNodes) return absl::OkStatus();
  return Invalid("cascade.stages has ", nodes, " nodes in all; it may have ", kMaxNodes);
}

}  // namespace ocula::engine::cascade
