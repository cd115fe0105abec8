// An image as the tables have it, with the checksums that show damage.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "server/collections/store/sql.h"

namespace ocula::server {

// An image's rows are cut into parts of this many, so that reading some reads little else.
int64_t RowsPerPart(int64_t row_bytes);

// Four bytes, which also depend on where the part ends and how long its rows are.
std::string PartChecksum(int64_t end_row, int64_t row_bytes, std::string_view data);

struct ImageRecord {
  // In the order that Read() takes.
  static constexpr const char* kColumns =
      "image, row_count, kept_type, label, width, height, part_checksums, checksum";
  static ImageRecord Read(const sql::Row& row);

  // Of all its other fields.
  int64_t RightChecksum(int64_t generation) const;
  absl::Status SaveChecksums(sql::Session& session, int64_t generation) const;

  int64_t image = 0;
  int64_t rows = 0;
  int64_t kept_type = 0;
  std::string label;
  int64_t width = 0;  // Of the picture, if that is known.
  int64_t height = 0;
  std::string part_checksums;  // Those of its descriptors' parts, and then of its keypoints'.
  int64_t checksum = 0;
};

absl::Status DamagedImage(const std::string& collection, int64_t image, absl::string_view what);
absl::Status MissingImages(const std::string& collection, int64_t listed, int64_t expected);

}  // namespace ocula::server
