#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <numeric>
#include <span>
#include <tuple>

#include "common/status.h"
#include "engine/core/arithmetic.h"
#include "engine/ops/cascade/detect.h"
#include "engine/ops/cascade/grouping.h"
#include "engine/ops/cascade/layers.h"

namespace ocula::engine::cascade {
namespace {

// They are grouped on the host, which this keeps to a fraction of a second.
constexpr size_t kMaxCandidates = 1'000'000;

void AddCandidates(const CascadeLayer& layer, int row, std::span<const uint32_t> words,
                   std::vector<Rect>& candidates) {
  // Nearly every row is empty, which this finds a vector at a time.
  if (std::reduce(words.begin(), words.end(), 0U, std::bit_or()) == 0) return;
  const auto in_image = [&layer](int index) {
    return Narrow(std::lrint(static_cast<float>(index * layer.step) * layer.scale));
  };
  for (int index = 0; index < std::ssize(words); ++index) {
    for (uint32_t word = words[index]; word != 0; word &= word - 1) {
      candidates.push_back({in_image(index * kWordBits + std::countr_zero(word)), in_image(row),
                            layer.box.width, layer.box.height});
    }
  }
}

absl::StatusOr<std::vector<Rect>> ReadCandidates(const Tensor& bits,
                                                 const std::vector<CascadeLayer>& layers) {
  std::vector<Rect> candidates;
  // A download is aligned.
  const auto* next = reinterpret_cast<const uint32_t*>(bits.row(0));
  for (const CascadeLayer& layer : layers) {
    const int64_t words = layer.words_in_row();
    for (int row = 0; row < layer.rows; ++row, next += words) {
      AddCandidates(layer, row, {next, next + words}, candidates);
      if (candidates.size() > kMaxCandidates) {
        return Exhausted("more than ", kMaxCandidates,
                         " windows pass the cascade, which is the limit; raise options.min_size "
                         "or options.scale_factor");
      }
    }
  }
  return candidates;
}

}  // namespace

absl::StatusOr<DetectedBoxes> ReadBoxes(const Tensor& bits, const Tensor& image_size,
                                        const CheckedCascade& cascade,
                                        const DetectOptions& options) {
  const Size image = {Narrow(image_size.shape()[2]), Narrow(image_size.shape()[1])};
  OCULA_ASSIGN_OR_RETURN(
      const std::vector<Rect> candidates,
      ReadCandidates(bits, ChooseLayers(image, cascade.window(), options).layers));
  std::vector<BoxGroup> groups = GroupBoxes(candidates, options.min_neighbors);
  // Rounding can take a box past the image's edge.
  for (auto& [box, members] : groups) {
    box.width = std::min(box.width, image.width - box.x);
    box.height = std::min(box.height, image.height - box.y);
  }
  std::ranges::sort(groups, {}, [](const BoxGroup& group) {
    return std::tuple(-group.members, group.box.y, group.box.x, group.box.width, group.box.height);
  });

  std::vector<int32_t> boxes;
  std::vector<int32_t> neighbors;
  for (const auto& [box, members] : groups) {
    boxes.insert(boxes.end(), {box.x, box.y, box.width, box.height});
    neighbors.push_back(members);
  }
  const int64_t count = std::ssize(groups);
  return DetectedBoxes{*Tensor::FromVector({count, 4}, std::move(boxes)),
                       *Tensor::FromVector({count}, std::move(neighbors))};
}

}  // namespace ocula::engine::cascade
