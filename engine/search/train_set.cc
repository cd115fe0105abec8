#include "engine/search/train_set.h"

#include <algorithm>
#include <limits>

#include "common/byte_rows.h"
#include "common/status.h"
#include "engine/core/arithmetic.h"
#include "engine/ops/match/checks.h"
#include "engine/ops/match/packed_rows.h"
#include "engine/search/descriptors.h"

namespace ocula::engine {

absl::StatusOr<Tensor> TrainSet::Read(const std::vector<Piece>& pieces, ElementType type) const {
  std::vector<Tensor> parts;
  for (const Piece& piece : pieces) {
    if (piece.rows == 0) continue;
    OCULA_ASSIGN_OR_RETURN(parts.emplace_back(), read_piece(piece));
  }
  return JoinRows(parts, type);
}

int MaxSegmentRows(const TensorSpec& spec, int64_t bytes) {
  // Larger segments would search no faster, and would take longer to load again after a change.
  constexpr int64_t kMaxSegmentBytes = int64_t{32} << 20;
  const match::Metric metric(spec.type, Narrow(std::max<int64_t>(spec.columns(), 1)), Norm::kL2);
  const int64_t row_bytes = match::PackedRows::SpecOf(metric, 1).bytes();
  return Narrow(std::max<int64_t>(std::min(bytes / 8, kMaxSegmentBytes) / row_bytes, 1));
}

absl::StatusOr<TrainSet> InlineTrainSet(std::vector<Tensor> images, int64_t workspace_bytes) {
  TrainSet train{.is_byte_valued = true};
  std::vector<ImageSize> sizes;
  int64_t rows = 0;
  for (Tensor& image : images) {
    const TensorSpec spec = image.spec();
    const std::string field = absl::StrCat("train[", sizes.size(), "]");
    sizes.push_back({Narrow(std::ssize(sizes)), Narrow(spec.rows())});
    // Callers rarely know what type nothing should have.
    if (spec.rows() == 0) continue;
    OCULA_RETURN_IF_ERROR(match::CheckDescriptors(field, spec));
    if (rows == 0) std::tie(train.name, train.spec) = std::tie(field, spec);
    if (spec.columns() != train.spec.columns()) {
      return Invalid(train.name, " is ", train.spec.ToString(), " and ", field, " is ",
                     spec.ToString(), "; their lengths must agree");
    }
    train.has_mixed_types |= spec.type != train.spec.type;
    train.spec.type = match::CommonType(train.spec.type, spec.type);
    rows += spec.rows();
    if (spec.type == ElementType::kUint8) continue;
    std::optional<Tensor> bytes = train.is_byte_valued ? AsBytes(image) : std::nullopt;
    train.is_byte_valued = bytes.has_value();
    if (bytes) image = *std::move(bytes);
  }
  if (constexpr int kMaxRows = std::numeric_limits<int>::max(); rows > kMaxRows) {
    return Exhausted("train has ", rows, " rows; the limit is ", kMaxRows);
  }
  auto layout = std::make_shared<Layout>();
  layout->Append(sizes, MaxSegmentRows(train.spec, workspace_bytes));
  train.layout = std::move(layout);
  train.read_piece = [images = std::move(images)](const Piece& piece) {
    return images[piece.image].Slice(piece.first_row, piece.rows);
  };
  return train;
}

}  // namespace ocula::engine
