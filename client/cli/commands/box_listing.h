// What the commands that find boxes share: one table of the boxes, and pictures of them.
#pragma once

#include <functional>
#include <vector>

#include "client/cli/commands/batch.h"
#include "client/cli/io/output_files.h"
#include "client/cli/io/table.h"

namespace ocula::cli {

struct FoundBoxes {
  Report report;
  // [count, 4]: x, y, width and height.
  Tensor boxes;
  // Each has a row for each box. Their columns, in order, are the listing's `details`.
  std::vector<Tensor> details;
};

struct BoxListing {
  TableOutput output;
  // Empty for no pictures.
  Path picture;
  // The table's columns after a box's own.
  std::vector<Table::Column> details;
};

// Called on several threads at once.
using FindBoxes = std::function<absl::StatusOr<FoundBoxes>(const InputFile&, const Tensor&)>;

absl::Status ListBoxes(const BoxListing& listing, const InputFiles& inputs, FileClaims& claims,
                       int jobs, const FindBoxes& find);

}  // namespace ocula::cli
