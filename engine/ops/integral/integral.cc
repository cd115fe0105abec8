#include "engine/ops/integral/integral.h"

#include <limits>

#include "engine/core/arithmetic.h"
#include "engine/core/checks.h"

namespace ocula::engine {
namespace {

#include "kernels/integral/tasks.inc"

constexpr int kGroupSize = 256;
constexpr int kBandRows = 8;

struct Table {
  absl::string_view field;
  ElementType type;
  bool squared;
};

// The largest magnitude in a table of an integer image. Within the pixel limit it fits an int64.
int64_t LargestEntry(const TensorSpec& image, bool squared) {
  const int64_t pixel =
      image.type == ElementType::kUint8 ? 255 : (image.type == ElementType::kInt16 ? 32768 : 65535);
  return image.rows() * image.columns() * (squared ? pixel * pixel : pixel);
}

bool FitsInt32(const TensorSpec& image, bool squared) {
  return LargestEntry(image, squared) <= std::numeric_limits<int32_t>::max();
}

ElementType DefaultSumType(const TensorSpec& image) {
  if (image.type != ElementType::kUint8) return ElementType::kFloat64;
  return FitsInt32(image, false) ? ElementType::kInt32 : ElementType::kInt64;
}

absl::Status CheckTable(const PlanBuilder& plan, const TensorSpec& image, const Table& table,
                        bool allow_wraparound) {
  OCULA_RETURN_IF_ERROR(CheckType(
      table.field, table.type,
      {ElementType::kInt32, ElementType::kInt64, ElementType::kFloat32, ElementType::kFloat64}));
  if (IsFloat(image.type)) {
    if (IsFloat(table.type)) return RequireFloat64(plan, "summing a float image");
    return Invalid(table.field, " is ", NameOf(table.type), "; for a ", NameOf(image.type),
                   " image it must be float32 or float64");
  }
  if (table.type == ElementType::kInt32 && !FitsInt32(image, table.squared) && !allow_wraparound) {
    return Invalid(table.field, " is int32, which the table of ", image.ToString(),
                   " could overflow; choose int64 or set options.allow_wraparound");
  }
  if (table.type != ElementType::kFloat64) return absl::OkStatus();
  return RequireFloat64(plan, absl::StrCat(table.field, " float64"));
}

ProgramSpec ProgramFor(const DeviceTraits& device, const TensorSpec& image, const Table& table) {
  const bool narrow = image.type == ElementType::kUint8 && table.type == ElementType::kInt32;
  const char* exact_sum = narrow ? "uint" : "long";
  return {{"integral/tasks.inc", "integral/bands.cl"},
          kGroupSize,
          {Define("PIXEL", KernelTypeName(image.type)),
           Define("SUM", IsFloat(image.type) ? "double" : exact_sum),
           Define("WIDEST_FLOAT", device.has_float64 ? "double" : "float"),
           Define("BAND_ROWS", kBandRows)}};
}

int StoreCode(ElementType type) {
  if (IsFloat(type)) return type == ElementType::kFloat32 ? kStoreFloat32 : kStoreFloat64;
  return type == ElementType::kInt32 ? kStoreInt32 : kStoreInt64;
}

absl::StatusOr<DeviceTensor> PlanTable(PlanBuilder& plan, const DeviceTensor& image,
                                       const Table& table, bool allow_wraparound) {
  OCULA_RETURN_IF_ERROR(CheckTable(plan, image.spec, table, allow_wraparound));
  TensorSpec spec{table.type, image.spec.shape};
  ++spec.shape[0];
  ++spec.shape[1];
  DeviceTensor result = plan.NewTensor(spec);
  const int64_t bands = DivideUp(image.height(), kBandRows);
  const int64_t elements = image.spec.row_elements();
  const IntegralTask task{.at = {image.address, result.address,
                                 plan.NewBuffer(bands * elements * int64_t{sizeof(double)})},
                          .width = image.width(),
                          .height = image.height(),
                          .channels = Narrow(spec.channels()),
                          .image_pitch = image.pitch(),
                          .table_pitch = result.pitch(),
                          .squared = table.squared ? 1 : 0,
                          .store = StoreCode(table.type)};
  const ProgramSpec program = ProgramFor(plan.device(), image.spec, table);
  plan.AddLaunch({program, "integral_sum_bands"}, task, DivideUp(bands * elements, kGroupSize));
  plan.AddLaunch({program, "integral_scan_bands"}, task, DivideUp(elements, kGroupSize));
  plan.AddLaunch({program, "integral_write_bands"}, task, bands * spec.channels());
  return result;
}

}  // namespace

absl::StatusOr<IntegralTables> PlanIntegral(PlanBuilder& plan, const DeviceTensor& image,
                                            const IntegralOptions& options) {
  OCULA_RETURN_IF_ERROR(CheckImage(plan, "image", image.spec,
                                   {ElementType::kUint8, ElementType::kUint16, ElementType::kInt16,
                                    ElementType::kFloat32, ElementType::kFloat64},
                                   {1, 2, 3, 4}));
  if (!options.sum && !options.squared) {
    return Invalid("options.sum and options.squared are both false; ask for at least one table");
  }
  IntegralTables tables;
  if (options.sum) {
    const Table sum{"options.sum_type", options.sum_type.value_or(DefaultSumType(image.spec)),
                    false};
    OCULA_ASSIGN_OR_RETURN(tables.sum, PlanTable(plan, image, sum, options.allow_wraparound));
  }
  if (options.squared) {
    const Table squares{"options.squared_type",
                        options.squared_type.value_or(ElementType::kFloat64), true};
    OCULA_ASSIGN_OR_RETURN(tables.squared_sum,
                           PlanTable(plan, image, squares, options.allow_wraparound));
  }
  return tables;
}

}  // namespace ocula::engine
