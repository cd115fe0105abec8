#include "client/cli/io/csv_table.h"

#include <utf8.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "client/cli/io/csv_header.h"
#include "client/cli/io/csv_records.h"
#include "common/status.h"

namespace ocula::cli {
namespace {

using Cells = std::vector<std::string>;

constexpr int kMostTitleLines = 20;

template <typename... Parts>
absl::Status BadLine(const CsvRecord& record, const Parts&... why) {
  constexpr size_t kShownBytes = 60;
  const absl::string_view text = absl::StripTrailingAsciiWhitespace(record.text);
  return Invalid("line ", record.line, " is \"", text.substr(0, kShownBytes), "\"; ", why...);
}

// With a full stop or a comma before any fraction.
std::optional<double> NumberIn(absl::string_view cell) {
  double value = 0;
  if (!absl::SimpleAtod(absl::StrReplaceAll(cell, {{",", "."}}), &value) || !std::isfinite(value))
    return std::nullopt;
  return value;
}

// Whether its mark could as well part thousands, as in 1,234.
bool MayBeThousands(absl::string_view number, size_t mark) {
  const absl::string_view whole = absl::StripPrefix(number.substr(0, mark), "-");
  const absl::string_view rest = number.substr(mark + 1);
  return !whole.empty() && whole.size() <= 3 && whole[0] != '0' && rest.size() == 3 &&
         std::ranges::all_of(rest, absl::ascii_isdigit);
}

// The cells before a comment that follows a row.
Cells WithoutComment(Cells cells) {
  for (size_t i = 0; i < cells.size(); ++i) {
    const size_t start = cells[i].starts_with("# ") || cells[i] == "#" ? 0 : cells[i].find(" #");
    if (start == std::string::npos) continue;
    cells[i] = std::string(absl::StripAsciiWhitespace(cells[i].substr(0, start)));
    cells.resize(start == 0 ? i : i + 1);
  }
  return cells;
}

// Reads a table's records, for one guess at its separator.
class TableReader {
 public:
  TableReader(const TableForm& form, char separator) : form_(form), separator_(separator) {
    layouts_ = {{form.columns.size(), std::vector<size_t>(form.columns.size())}};
    std::iota(layouts_[0].places.begin(), layouts_[0].places.end(), 0);
  }

  absl::Status Add(const CsvRecord& record) {
    const bool is_comment = record.cells[0].starts_with('#');
    if (AddRow(record, record.cells) ||
        (!is_comment && AddRow(record, WithoutComment(record.cells))))
      return CheckWhatPreceded();
    const Header header = ReadHeader(record, form_);
    if (!header.layouts.empty()) {
      // A remark about the columns does not undo a true header.
      if (!is_comment || !has_plain_header_) layouts_ = header.layouts;
      has_plain_header_ |= !is_comment;
      has_header_ = true;
      title_ = false_header_ = absl::OkStatus();
      ++progress_;
      return absl::OkStatus();
    }
    absl::Status fault = header.fault.empty() ? FaultOf(record)
                                              : BadLine(record, "as a header ", header.fault,
                                                        ". It must name ", ColumnNames());
    if (!header.fault.empty() && !has_header_) {
      false_header_ = fault;
      false_lengths_ = header.lengths;
    }
    if (is_comment) return AddComment(record);
    const bool may_be_title = !has_header_ && table_.values.empty() &&
                              ++title_lines_ <= kMostTitleLines &&
                              CountValues(record.cells) < form_.columns.size();
    widest_ = std::max(widest_, record.cells.size());
    if (!may_be_title) return title_.ok() ? fault : title_;
    if (title_.ok() || !header.fault.empty()) title_ = std::move(fault);
    return absl::OkStatus();
  }

  absl::StatusOr<TableValues> Finish() && {
    OCULA_RETURN_IF_ERROR(title_);
    for (const auto& [mark, doubt] : doubts_) {
      if (!decimal_marks_.contains(mark)) return doubt;
    }
    return std::move(table_);
  }

  // Of guesses that all fail, the one with the greatest has the error to show.
  std::pair<int64_t, size_t> plausibility() const { return {progress_, widest_}; }

 private:
  std::string ColumnNames() const {
    return absl::StrJoin(form_.columns, ", ",
                         [](std::string* text, const Cells& names) { *text += names[0]; });
  }

  std::optional<double> ValueOf(const std::string& cell) const {
    const std::optional<double> number = layouts_[0].has_labels ? std::nullopt : NumberIn(cell);
    if (number && (!form_.is_whole || FitsInt32(*number))) return number;
    return form_.look_up ? form_.look_up(cell) : std::nullopt;
  }

  size_t CountValues(const Cells& cells) const {
    return std::ranges::count_if(
        cells, [this](const std::string& cell) { return ValueOf(cell).has_value(); });
  }

  // A spreadsheet pads every line with empty cells, to the length of the longest.
  const ColumnLayout* LayoutFor(const Cells& cells) const {
    const size_t filled = std::find_if_not(cells.rbegin(), cells.rend(),
                                           [](const std::string& cell) { return cell.empty(); })
                              .base() -
                          cells.begin();
    const auto found = std::ranges::find_if(layouts_, [&](const ColumnLayout& layout) {
      return filled <= layout.cells && layout.cells <= cells.size();
    });
    return found != layouts_.end() ? &*found : nullptr;
  }

  bool AddRow(const CsvRecord& record, const Cells& cells) {
    const ColumnLayout* layout = LayoutFor(cells);
    if (layout == nullptr) return false;
    const size_t before = table_.values.size();
    for (const size_t place : layout->places) {
      if (const std::optional<double> value = ValueOf(cells[place]))
        table_.values.push_back(*value);
    }
    if (table_.values.size() - before != layout->places.size()) {
      table_.values.resize(before);
      return false;
    }
    for (const size_t place : layout->places) NoteMark(record, cells[place]);
    row_length_ = layout->cells;
    ++progress_;
    return true;
  }

  absl::Status CheckWhatPreceded() const {
    OCULA_RETURN_IF_ERROR(title_);
    return std::ranges::count(false_lengths_, row_length_) > 0 ? false_header_ : absl::OkStatus();
  }

  // Where a comma parts fractions, as with semicolons, a full stop may part thousands.
  void NoteMark(const CsvRecord& record, const std::string& cell) {
    const size_t mark = cell.find_first_of(separator_ == ';' ? ",." : ",");
    if (mark == std::string::npos || !NumberIn(cell)) return;
    if (!MayBeThousands(cell, mark)) {
      decimal_marks_.insert(cell[mark]);
    } else if (!doubts_.contains(cell[mark])) {
      doubts_[cell[mark]] = BadLine(
          record, cell,
          " may have a fraction or be in thousands. Write numbers with no mark between thousands");
    }
  }

  // A line that starts with # may be a row all the same, whose first cell is a spreadsheet's error
  // or a name.
  absl::Status AddComment(const CsvRecord& record) {
    const Cells words = WordsOf(record.text);
    const size_t values = CountValues(words);
    if (values == words.size() && values >= form_.columns.size()) {
      ++table_.rows_commented_out;
      return absl::OkStatus();
    }
    const ColumnLayout* layout = LayoutFor(record.cells);
    const auto is_of_a_row = [&](size_t place) {
      const std::string& cell = record.cells[place];
      return place > 0 && (ValueOf(cell) || cell.starts_with('#'));
    };
    const bool is_prose = record.cells[0] == "#" && separator_ == ' ';
    if (layout != nullptr && !is_prose && std::ranges::any_of(layout->places, is_of_a_row))
      return FaultOf(record);
    if (values >= form_.columns.size()) ++table_.rows_commented_out;
    return absl::OkStatus();
  }

  absl::Status FaultOf(const CsvRecord& record) const {
    const ColumnLayout* layout = LayoutFor(record.cells);
    for (size_t i = 0; layout != nullptr && i < layout->places.size(); ++i) {
      if (ValueOf(record.cells[layout->places[i]])) continue;
      return BadLine(record, "its ", form_.columns[i][0], " must be ", form_.cell_form);
    }
    if (has_header_)
      return BadLine(record, "it must have ", layouts_[0].cells, " cells, as the header has");
    return BadLine(record, "it must be ", ColumnNames(), ", or be under a header that names them");
  }

  const TableForm& form_;
  const char separator_;
  TableValues table_;
  std::vector<ColumnLayout> layouts_;
  bool has_header_ = false;
  bool has_plain_header_ = false;
  size_t row_length_ = 0;

  // Why a line so far is an error, unless a header follows.
  absl::Status title_;
  int title_lines_ = 0;
  // A comment with only some of the names, which is an error if the rows have one of these lengths.
  absl::Status false_header_;
  std::vector<size_t> false_lengths_;

  std::set<char> decimal_marks_;
  std::map<char, absl::Status> doubts_;  // By mark.

  int64_t progress_ = 0;
  size_t widest_ = 0;
};

}  // namespace

TableForm RectangleForm() {
  return {.columns = {{"x", "left", "xmin", "minx", "x0", "x1", "col", "column", "bx", "bboxx",
                       "bbleft"},
                      {"y", "top", "ymin", "miny", "y0", "y1", "row", "by", "bboxy", "bbtop"},
                      {"width", "w", "bboxwidth", "bboxw", "bbwidth"},
                      {"height", "h", "bboxheight", "bboxh", "bbheight"}},
          .other_names = {"right", "bottom", "xmax", "ymax", "maxx", "maxy", "x2", "y2", "cx", "cy",
                          "centerx", "centery", "xcenter", "ycenter"},
          .cell_form = "a whole number",
          .is_whole = true};
}

TableForm PointForm() {
  return {.columns = {{"x", "col", "column", "u"}, {"y", "row", "v"}}, .cell_form = "a number"};
}

TableForm PairForm() {
  return {.columns = {{"query_image", "queryimage", "querylabel", "query", "q", "image1", "first",
                       "from"},
                      {"train_image", "trainimage", "trainlabel", "train", "t", "image2", "second",
                       "to"}},
          .cell_form = "an image's index, or the label of just one image",
          .is_whole = true};
}

bool FitsInt32(double value) {
  return value == std::trunc(value) && value >= std::numeric_limits<int32_t>::min() &&
         value <= std::numeric_limits<int32_t>::max();
}

absl::StatusOr<TableValues> ParseTable(absl::string_view text, const TableForm& form) {
  if (absl::StrContains(text, '\0'))
    return Invalid("it is not text in UTF-8; was it saved as UTF-16?");
  if (utf8::starts_with_bom(text.begin(), text.end())) text.remove_prefix(sizeof utf8::bom);
  std::string separators = ",;\t| ";
  // Excel's way to name the separator.
  if (constexpr size_t kAt = 4; absl::StartsWithIgnoreCase(text, "sep=") && text.size() > kAt) {
    separators = text[kAt];
    text = absl::ClippedSubstr(text, text.find_first_of("\r\n"));
  }
  absl::Status error;
  std::pair<int64_t, size_t> best = {-1, 0};
  for (const char separator : separators) {
    const std::string spaced = separator == ' ' ? absl::StrReplaceAll(text, {{"\t", " "}}) : "";
    TableReader reader(form, separator);
    absl::Status status =
        ForEachCsvRecord(separator == ' ' ? spaced : text, separator,
                         [&](const CsvRecord& record) { return reader.Add(record); });
    const auto plausibility = reader.plausibility();
    absl::StatusOr<TableValues> table = status.ok() ? std::move(reader).Finish() : status;
    if (table.ok()) return table;
    if (plausibility > best) std::tie(best, error) = std::pair(plausibility, table.status());
  }
  return error;
}

}  // namespace ocula::cli
