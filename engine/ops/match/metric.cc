#include "engine/ops/match/metric.h"

#include <bit>
#include <cmath>
#include <limits>

#include "engine/core/arithmetic.h"
#include "engine/core/checks.h"

namespace ocula::engine::match {
namespace {

constexpr int kMaxLength = 4096;

bool CountsBits(Norm norm) { return norm == Norm::kHamming || norm == Norm::kHamming2; }

MetricId IdOf(ElementType type, Norm norm) {
  if (CountsBits(norm)) return norm == Norm::kHamming ? kBits : kBitPairs;
  const bool l1 = norm == Norm::kL1;
  if (type == ElementType::kUint8) return l1 ? kBytesL1 : kBytesL2;
  if (type == ElementType::kInt32) return l1 ? kIntsL1 : kIntsL2;
  if (type == ElementType::kFloat32) return l1 ? kFloatsL1 : kFloatsL2;
  return l1 ? kShortsL1 : kShortsL2;
}

}  // namespace

absl::Status CheckDescriptors(absl::string_view field, const TensorSpec& spec) {
  if (spec.shape.size() != 2 || spec.columns() < 1 || spec.columns() > kMaxLength) {
    return Invalid(field, " is ", spec.ToString(),
                   "; it must be [rows, length], with a length from 1 to ", kMaxLength);
  }
  using enum ElementType;
  return CheckType(absl::StrCat(field, ".element_type"), spec.type,
                   {kUint8, kUint16, kInt16, kInt32, kFloat32});
}

bool Metric::Suits(ElementType type, Norm norm) {
  return !CountsBits(norm) || (type != ElementType::kInt16 && type != ElementType::kFloat32);
}

Metric::Metric(ElementType type, int length, Norm norm)
    : type_(norm == Norm::kCosine ? ElementType::kFloat32 : type),
      length_(length),
      id_(IdOf(type_, norm)),
      takes_root_(norm == Norm::kL2),
      takes_directions_(norm == Norm::kCosine) {}

int Metric::vectors() const { return Narrow(DivideUp(length_bytes(), kRowAlignment)); }

float Metric::DistanceOf(uint64_t sum) const {
  const float value = sums_floats() ? std::bit_cast<float>(static_cast<uint32_t>(sum))
                                    : static_cast<float>(static_cast<int64_t>(sum));
  return takes_root_ ? std::sqrt(value) : value;
}

uint64_t Metric::MaxSum(std::optional<float> radius) const {
  // One more than it must still fit a key.
  uint64_t most = sums_floats() ? std::bit_cast<uint32_t>(std::numeric_limits<float>::max())
                                : (uint64_t{1} << (64 - kLeastSlotBits)) - 2;
  // Rounding makes squaring the radius inexact, so the sum is searched for.
  for (uint64_t within = 0; radius && within < most;) {
    const uint64_t middle = most - (most - within) / 2;
    if (DistanceOf(middle) <= *radius) {
      within = middle;
    } else {
      most = middle - 1;
    }
  }
  return most;
}

}  // namespace ocula::engine::match
