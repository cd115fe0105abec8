#include "engine/ops/match/checks.h"

#include <algorithm>

#include "engine/core/checks.h"
#include "engine/ops/match/metric.h"

namespace ocula::engine::match {

absl::Status CheckMatchOptions(const MatchOptions& options) {
  const int k = options.k.value_or(1);
  OCULA_RETURN_IF_ERROR(CheckRanges(options, "options."));
  if (options.ratio_across_images && !options.ratio) {
    return Invalid("options.ratio_across_images is set without options.ratio");
  }
  if (options.ratio_per_image && (!options.ratio || options.ratio_across_images))
    return Invalid(
        "options.ratio_per_image is set; it needs options.ratio, and not "
        "options.ratio_across_images");
  if (k > 1 && (options.ratio || options.cross_check)) {
    return Invalid("options.k is ", k, "; it must be unset or 1 with options.",
                   options.ratio ? "ratio" : "cross_check", ", which keeps only the nearest row");
  }
  return absl::OkStatus();
}

absl::Status CheckNormSuits(Norm norm, ElementType type, absl::string_view holders) {
  if (Metric::Suits(type, norm)) return absl::OkStatus();
  return Invalid("options.norm is ", norm == Norm::kHamming ? "Hamming" : "Hamming2", " and ",
                 holders, "; that distance needs uint8, uint16 or int32");
}

absl::Status CheckNearestFit(const Limits& limits, int64_t queries, int64_t rows, int k) {
  return Prefixed(absl::StrCat("with ", queries, " queries and options.k ", k, ", "),
                  limits.CheckReply(queries * std::min<int64_t>(k, rows) * kBytesPerMatch));
}

absl::Status CheckComparable(Norm norm, const TensorSpec& query, absl::string_view train_name,
                             const TensorSpec& train, bool has_mixed_types) {
  const std::string both =
      absl::StrCat("query is ", query.ToString(), " and ", train_name, " is ", train.ToString());
  if (query.columns() != train.columns()) return Invalid(both, "; their lengths must agree");
  const bool counts_bits = norm == Norm::kHamming || norm == Norm::kHamming2;
  if (counts_bits && (query.type != train.type || has_mixed_types))
    return Invalid(both, "; for a Hamming norm, the query and every image must have one type");
  return CheckNormSuits(norm, query.type, both);
}

ElementType CommonType(ElementType a, ElementType b) {
  if (a == b || b == ElementType::kUint8) return a;
  if (a == ElementType::kUint8) return b;
  return IsFloat(a) || IsFloat(b) ? ElementType::kFloat32 : ElementType::kInt32;
}

}  // namespace ocula::engine::match
