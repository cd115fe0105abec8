#include "client/cli/commands/box_listing.h"

#include "client/cli/io/box_pictures.h"
#include "client/cli/io/file_table.h"
#include "common/status.h"

namespace ocula::cli {
namespace {

std::vector<Table::Column> ColumnsOf(const BoxListing& listing) {
  using enum ElementType;
  std::vector<Table::Column> columns = {
      {"x", kInt32}, {"y", kInt32}, {"width", kInt32}, {"height", kInt32}};
  columns.insert(columns.end(), listing.details.begin(), listing.details.end());
  return columns;
}

void AddRows(const InputFile& file, const FoundBoxes& found, FileTable& table) {
  std::vector<std::vector<Table::Cell>> rows(found.boxes.spec().rows());
  const auto append = [&rows](const Tensor& tensor) {
    const std::vector<Table::Cell> cells = CellsOf(tensor);
    const size_t columns = tensor.spec().row_elements();
    for (size_t i = 0; i < cells.size(); ++i) rows.at(i / columns).push_back(cells[i]);
  };
  append(found.boxes);
  std::ranges::for_each(found.details, append);
  for (const std::vector<Table::Cell>& row : rows) table.Add(file, row);
}

}  // namespace

absl::Status ListBoxes(const BoxListing& listing, const InputFiles& inputs, FileClaims& claims,
                       int jobs, const FindBoxes& find) {
  OCULA_RETURN_IF_ERROR(claims.Claim(listing.output.path, "--output"));
  std::optional<OutputFiles> pictures;
  if (!listing.picture.empty()) {
    OCULA_ASSIGN_OR_RETURN(pictures, OutputFiles::Make(listing.picture, {".png"}, inputs, claims));
  }
  OCULA_ASSIGN_OR_RETURN(FileTable table,
                         FileTable::Make(listing.output, inputs, ColumnsOf(listing)));

  const auto process = [&](const InputFile& file,
                           const Tensor& image) -> absl::StatusOr<FileOutcome> {
    OCULA_ASSIGN_OR_RETURN(const FoundBoxes found, find(file, image));
    if (pictures) OCULA_RETURN_IF_ERROR(pictures->Write(file, DrawBoxes(image, found.boxes)));
    const auto add_rows = [&file, &table, found] {
      AddRows(file, found, table);
      return absl::OkStatus();
    };
    return FileOutcome{found.report, add_rows};
  };
  return table.FinishAfter(ForEachFile(inputs, jobs, process));
}

}  // namespace ocula::cli
