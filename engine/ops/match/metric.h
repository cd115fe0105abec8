#pragma once

#include <cstdint>
#include <optional>

#include "absl/status/status.h"
#include "engine/ops/match/kernels.h"
#include "ocula/match_options.h"

namespace ocula::engine::match {

// Checks that `spec`, which has rows, holds descriptors that some norm can compare.
absl::Status CheckDescriptors(absl::string_view field, const TensorSpec& spec);

// How descriptors of one type and length are compared. Kernels order matches by a sum, which is
// exact for integers, and only the host turns it into a distance. Immutable.
class Metric {
 public:
  static bool Suits(ElementType type, Norm norm);

  // The norm must suit the type. The cosine's is float32, whatever is given.
  Metric(ElementType type, int length, Norm norm);

  ElementType type() const { return type_; }
  int length() const { return length_; }
  MetricId id() const { return id_; }
  bool counts_bits() const { return id_ == kBits || id_ == kBitPairs; }
  bool takes_root() const { return takes_root_; }
  // Whether rows must be Directions() before they are packed.
  bool takes_directions() const { return takes_directions_; }
  // Equal for metrics that pack the same rows alike.
  int form() const {
    return (id_ * 16 + static_cast<int>(type_)) * 2 + (takes_directions_ ? 1 : 0);
  }
  int length_bytes() const { return length_ * SizeOf(type_); }
  // The size of a packed row, in vectors and in bytes.
  int vectors() const;
  int64_t pitch() const { return vectors() * kRowAlignment; }

  float DistanceOf(uint64_t sum) const;
  // The greatest sum whose distance is finite, and at most `radius`, which is not negative.
  uint64_t MaxSum(std::optional<float> radius = std::nullopt) const;

 private:
  bool sums_floats() const { return id_ >= kIntsL2; }

  ElementType type_;
  int length_;
  MetricId id_;
  bool takes_root_;
  bool takes_directions_;
};

}  // namespace ocula::engine::match
