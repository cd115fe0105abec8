#include "common/wire/cascade.h"

#include <bit>

#include "common/wire/content_hash.h"

namespace ocula::wire {

CascadeModel ReadCascade(const v1::Cascade& message) {
  CascadeModel model{.window = {message.window().width(), message.window().height()}};
  if (message.feature_type() != v1::FEATURE_TYPE_UNSPECIFIED)
    model.feature_type = static_cast<CascadeModel::FeatureType>(message.feature_type());
  for (const v1::Cascade::Stage& stage : message.stages()) {
    auto& trees = model.stages.emplace_back(CascadeModel::Stage{stage.threshold()}).trees;
    for (const v1::Cascade::Tree& tree : stage.trees()) {
      auto& [nodes, leaves] = trees.emplace_back();
      for (const v1::Cascade::Node& node : tree.nodes())
        nodes.push_back({node.left(),
                         node.right(),
                         node.feature(),
                         node.threshold(),
                         {node.subset().begin(), node.subset().end()}});
      leaves.assign(tree.leaves().begin(), tree.leaves().end());
    }
  }
  for (const v1::Cascade::Feature& feature : message.features()) {
    auto& [rectangles, tilted] = model.features.emplace_back();
    for (const v1::Cascade::Rectangle& box : feature.rectangles())
      rectangles.push_back({{box.x(), box.y(), box.width(), box.height()}, box.weight()});
    tilted = feature.tilted();
  }
  return model;
}

void WriteCascade(const CascadeModel& model, v1::Cascade& message) {
  if (model.feature_type != CascadeModel::FeatureType::kHaar)
    message.set_feature_type(static_cast<v1::FeatureType>(model.feature_type));
  message.mutable_window()->set_width(model.window.width);
  message.mutable_window()->set_height(model.window.height);
  for (const auto& [stage_threshold, trees] : model.stages) {
    v1::Cascade::Stage& stage = *message.add_stages();
    stage.set_threshold(stage_threshold);
    for (const auto& [nodes, leaves] : trees) {
      v1::Cascade::Tree& tree = *stage.add_trees();
      for (const auto& [left, right, feature, threshold, subset] : nodes) {
        v1::Cascade::Node& node = *tree.add_nodes();
        node.set_left(left);
        node.set_right(right);
        node.set_feature(feature);
        node.set_threshold(threshold);
        node.mutable_subset()->Add(subset.begin(), subset.end());
      }
      tree.mutable_leaves()->Add(leaves.begin(), leaves.end());
    }
  }
  for (const auto& [rectangles, tilted] : model.features) {
    v1::Cascade::Feature& feature = *message.add_features();
    for (const auto& [area, weight] : rectangles) {
      v1::Cascade::Rectangle& rectangle = *feature.add_rectangles();
      rectangle.set_x(area.x);
      rectangle.set_y(area.y);
      rectangle.set_width(area.width);
      rectangle.set_height(area.height);
      rectangle.set_weight(weight);
    }
    feature.set_tilted(tilted);
  }
}

std::string HashOf(const CascadeModel& model) {
  static_assert(std::endian::native == std::endian::little);
  std::vector<uint32_t> words, subsets;
  const auto add = [&words](auto... values) {
    (words.push_back(std::bit_cast<uint32_t>(values)), ...);
  };
  const auto length = [](const auto& list) { return static_cast<uint32_t>(list.size()); };

  add(model.window.width, model.window.height, length(model.stages));
  for (const auto& [stage_threshold, trees] : model.stages) {
    add(stage_threshold, length(trees));
    for (const auto& [nodes, leaves] : trees) {
      add(length(nodes));
      for (const auto& [left, right, feature, threshold, subset] : nodes) {
        add(left, right, feature, threshold);
        subsets.push_back(length(subset));
        subsets.insert(subsets.end(), subset.begin(), subset.end());
      }
      add(length(leaves));
      for (const float leaf : leaves) add(leaf);
    }
  }
  add(length(model.features));
  for (const auto& [rectangles, tilted] : model.features) {
    add(length(rectangles));
    for (const auto& [area, weight] : rectangles)
      add(area.x, area.y, area.width, area.height, weight);
    add(tilted ? 1 : 0);
  }
  if (model.feature_type != CascadeModel::FeatureType::kHaar) {
    add(model.feature_type);
    words.insert(words.end(), subsets.begin(), subsets.end());
  }

  return Sha256({reinterpret_cast<const char*>(words.data()), words.size() * sizeof words[0]});
}

}  // namespace ocula::wire
