#include "server/collections/store/records.h"

#include <zlib.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "server/collections/store/store.h"

namespace ocula::server {
namespace {

// CRC-32 of the numbers, as little-endian int64, and then of the texts.
uint32_t Checksum(std::initializer_list<int64_t> numbers,
                  std::initializer_list<std::string_view> texts) {
  uLong sum = crc32_z(0, reinterpret_cast<const Bytef*>(std::data(numbers)),
                      numbers.size() * sizeof(int64_t));
  for (const std::string_view text : texts) {
    if (!text.empty()) sum = crc32_z(sum, reinterpret_cast<const Bytef*>(text.data()), text.size());
  }
  return sum;
}

}  // namespace

int64_t RowsPerPart(int64_t row_bytes) {
  constexpr int64_t kPartBytes = 256 << 10;
  return std::max<int64_t>(kPartBytes / std::max<int64_t>(row_bytes, 1), 1);
}

std::string PartChecksum(int64_t end_row, int64_t row_bytes, std::string_view data) {
  const uint32_t sum = Checksum({end_row, row_bytes}, {data});
  return {reinterpret_cast<const char*>(&sum), sizeof sum};
}

ImageRecord ImageRecord::Read(const sql::Row& row) {
  return {row.Int64(0), row.Int64(1), row.Int64(2), row.Text(3),
          row.Int64(4), row.Int64(5), row.Text(6),  row.Int64(7)};
}

int64_t ImageRecord::RightChecksum(int64_t generation) const {
  return Checksum({generation, image, rows, kept_type, width, height, std::ssize(label)},
                  {label, part_checksums});
}

absl::Status ImageRecord::SaveChecksums(sql::Session& session, int64_t generation) const {
  return session.Run(
      "UPDATE images SET part_checksums = $1, checksum = $2 WHERE generation = $3 AND image = $4",
      {std::as_bytes(std::span(part_checksums)), RightChecksum(generation), generation, image});
}

absl::Status DamagedImage(const std::string& collection, int64_t image, absl::string_view what) {
  return absl::DataLossError(absl::StrCat("image ", image, " of collection ", Quoted(collection),
                                          " is damaged: ", what,
                                          ". Remove it, or restore the collection"));
}

absl::Status MissingImages(const std::string& collection, int64_t listed, int64_t expected) {
  return absl::DataLossError(absl::StrCat("collection ", Quoted(collection),
                                          " is damaged: it lists ", listed,
                                          " images, and should have ", expected, ". Restore it"));
}

}  // namespace ocula::server
