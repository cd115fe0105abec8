// Made-up cascades, and a planner that detects with one.
#pragma once

#include "engine/ops/cascade/detect.h"
#include "engine/ops/cascade/step.h"
#include "engine/pipeline/run.h"
#include "tests/support/support.h"

namespace ocula::test {

// Passes every window that is not flat.
inline CascadeModel LenientCascade(Size window) {
  return {window, {{0, {{{{0, -1, 0, 0}}, {1, 1}}}}}, {{{{{0, 0, 1, 1}, 1}}}}};
}

// Its rectangles reach every edge of the window, and their weights cancel on a flat image.
inline CascadeModel::Feature RandomFeature(Random& random, Size window, bool tilted) {
  CascadeModel::Feature feature{.tilted = tilted};
  const int side = std::min(window.width, window.height);
  const int count = random.Between(1, 3);
  for (int i = 0; i < count; ++i) {
    const int width = random.Between(1, tilted ? side - 1 : window.width);
    const int height = random.Between(1, tilted ? side - width : window.height);
    const double share = i == 0 ? 1 : -1.0 / (count - 1);
    feature.rectangles.push_back(
        {{random.Between(tilted ? height : 0, window.width - width),
          random.Between(0, window.height - height - (tilted ? width : 0)), width, height},
         static_cast<float>(share * window.width * window.height / (width * height))});
  }
  return feature;
}

// Its grid of cells may reach any edge of the window.
inline CascadeModel::Feature RandomLbpFeature(Random& random, Size window) {
  const int width = random.Between(1, window.width / 3);
  const int height = random.Between(1, window.height / 3);
  return {{{{random.Between(0, window.width - 3 * width),
             random.Between(0, window.height - 3 * height), width, height}}}};
}

inline std::vector<int> RandomSubset(Random& random) {
  return random.Image(ElementType::kInt32, {1, 8}).ToVector<int>();
}

struct CascadeShape {
  Size window;
  int stages = 1;
  int most_trees = 1;
  int most_nodes = 1;
  bool tilted = false;
  CascadeModel::FeatureType feature_type = CascadeModel::FeatureType::kHaar;
};

// Each stage passes a good part of the windows that reach it.
inline CascadeModel RandomCascade(Random& random, const CascadeShape& shape) {
  CascadeModel model{.window = shape.window, .feature_type = shape.feature_type};
  model.stages.resize(shape.stages);
  for (auto& [threshold, trees] : model.stages) {
    trees.resize(random.Between(1, shape.most_trees));
    for (auto& [nodes, leaves] : trees) {
      const int count = random.Between(1, shape.most_nodes);
      for (int i = 0; i < count; ++i) {
        const auto child = [&](int leaf) {
          return i + 1 < count && random.OneIn(2) ? random.Between(i + 1, count - 1) : -leaf;
        };
        nodes.push_back({child(i), child(i + 1), static_cast<int>(model.features.size())});
        if (shape.feature_type == CascadeModel::FeatureType::kLbp) {
          nodes.back().subset = RandomSubset(random);
          model.features.push_back(RandomLbpFeature(random, shape.window));
        } else {
          nodes.back().threshold = static_cast<float>(random.Real(-0.05, 0.05));
          model.features.push_back(
              RandomFeature(random, shape.window, shape.tilted && random.OneIn(2)));
        }
      }
      // Whole eighths, so that many sums equal the threshold.
      const int first = random.Between(0, 1);
      for (int i = 0; i <= count; ++i)
        leaves.push_back(static_cast<float>(random.Between(1, 8)) / ((first + i) % 2 ? 8.F : -8.F));
    }
    threshold = -std::round(static_cast<float>(std::sqrt(trees.size())) * 3) / 8;
  }
  return model;
}

// Its results are ReadBoxes()'s first arguments.
inline engine::Planner DetectPlanner(const Tensor& image,
                                     const engine::cascade::CheckedCascade& cascade,
                                     const DetectOptions& options) {
  return engine::PlannerOf(engine::cascade::DetectStep(
      {"image", image}, std::make_shared<const engine::cascade::CheckedCascade>(cascade), options));
}

}  // namespace ocula::test
