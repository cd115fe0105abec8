#include "engine/ops/integral/integral.h"

#include "engine/core/checks.h"
#include "engine/ops/integral/rectangles.h"
#include "engine/ops/integral/tables.h"

namespace ocula::engine::integral {
namespace {

absl::StatusOr<SummedImage> ViewOf(const PlanBuilder& plan, const DeviceTensor& image,
                                   const IntegralOptions& options) {
  OCULA_RETURN_IF_ERROR(CheckImage(plan, "image", image.spec,
                                   {ElementType::kUint8, ElementType::kUint16, ElementType::kInt16,
                                    ElementType::kFloat32, ElementType::kFloat64},
                                   {1, 2, 3, 4}));
  const Rect region = options.region.value_or(Rect{0, 0, image.width(), image.height()});
  OCULA_RETURN_IF_ERROR(CheckRegion("options.region", region, image.spec));
  return SummedImage(image, region);
}

ElementType DefaultType(const TensorSpec& image, TableKind kind) {
  if (image.type != ElementType::kUint8 || kind == TableKind::kSquaredSum)
    return ElementType::kFloat64;
  return FitsInt32(image, kind) ? ElementType::kInt32 : ElementType::kInt64;
}

absl::Status CheckFloat64(const PlanBuilder& plan, const TensorSpec& image, absl::string_view field,
                          ElementType type) {
  if (IsFloat(image.type)) return RequireFloat64(plan, "summing a float image");
  if (type != ElementType::kFloat64) return absl::OkStatus();
  return RequireFloat64(plan, absl::StrCat(field, " float64"));
}

absl::StatusOr<DeviceTensor> CheckAndPlanTable(PlanBuilder& plan, const SummedImage& image,
                                               TableKind kind, const IntegralOptions& options) {
  const bool squared = kind == TableKind::kSquaredSum;
  const absl::string_view field = squared ? "options.squared_type" : "options.sum_type";
  const ElementType type =
      (squared ? options.squared_type : options.sum_type).value_or(DefaultType(image.spec, kind));
  if (IsFloat(image.spec.type) && !IsFloat(type)) {
    return Invalid(field, " is ", NameOf(type), "; for a ", NameOf(image.spec.type),
                   " image it must be float32 or float64");
  }
  if (type == ElementType::kInt32 && !FitsInt32(image.spec, kind) && !options.allow_wraparound) {
    return Invalid(field, " is int32, which the table of ", image.spec.ToString(),
                   " could overflow; choose int64 or set options.allow_wraparound");
  }
  OCULA_RETURN_IF_ERROR(CheckFloat64(plan, image.spec, field, type));
  return PlanTable(plan, image, kind, type);
}

absl::Status CheckNoTableOptions(const IntegralOptions& options) {
  const std::pair<absl::string_view, bool> table_options[] = {
      {"squared", options.squared},
      {"tilted", options.tilted},
      {"sum_type", options.sum_type.has_value()},
      {"squared_type", options.squared_type.has_value()},
      {"allow_wraparound", options.allow_wraparound}};
  for (const auto& [name, is_set] : table_options) {
    if (is_set) {
      return Invalid("options.", name,
                     " is set; it must not be with options.rectangles, which returns no table");
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<IntegralTables> PlanIntegral(PlanBuilder& plan, const DeviceTensor& image,
                                            const IntegralOptions& options) {
  OCULA_ASSIGN_OR_RETURN(const SummedImage view, ViewOf(plan, image, options));
  OCULA_RETURN_IF_ERROR(CheckRanges(options, "options."));
  if (!options.sum && !options.squared && !options.tilted) {
    return Invalid(
        "options.sum, options.squared and options.tilted are all false; ask for at least one "
        "table, or give options.rectangles");
  }
  if (options.statistics_type) {
    return Invalid("options.statistics_type is ", NameOf(*options.statistics_type),
                   "; it must be unset without options.rectangles");
  }
  const auto table = [&](TableKind kind) { return CheckAndPlanTable(plan, view, kind, options); };
  IntegralTables tables;
  if (options.sum) {
    OCULA_ASSIGN_OR_RETURN(tables.sum, table(TableKind::kSum));
  }
  if (options.squared) {
    OCULA_ASSIGN_OR_RETURN(tables.squared_sum, table(TableKind::kSquaredSum));
  }
  if (options.tilted) {
    OCULA_ASSIGN_OR_RETURN(tables.tilted_sum, table(TableKind::kTiltedSum));
  }
  return tables;
}

absl::StatusOr<RectangleStatistics> PlanRectangles(PlanBuilder& plan, const DeviceTensor& image,
                                                   const DeviceTensor& rectangles,
                                                   const IntegralOptions& options) {
  OCULA_ASSIGN_OR_RETURN(const SummedImage view, ViewOf(plan, image, options));
  OCULA_RETURN_IF_ERROR(CheckRanges(options, "options."));
  OCULA_RETURN_IF_ERROR(CheckNoTableOptions(options));
  const TensorSpec& list = rectangles.spec;
  if (list != TensorSpec{ElementType::kInt32, {list.rows(), 4}} || list.rows() > kMaxRectangles) {
    return Invalid("options.rectangles is ", list.ToString(),
                   "; it must be int32 [count, 4], with a count of at most ", kMaxRectangles);
  }
  const absl::string_view field = "options.statistics_type";
  const ElementType type = options.statistics_type.value_or(ElementType::kFloat64);
  OCULA_RETURN_IF_ERROR(CheckFloat64(plan, image.spec, field, type));
  return PlanStatistics(plan, view, rectangles, type);
}

}  // namespace ocula::engine::integral
