#include "server/collections/store/sql_snapshot.h"

#include <algorithm>
#include <utility>

#include "common/status.h"
#include "server/collections/store/records.h"

namespace ocula::server {
namespace {

using sql::Row;

// Loading a collection reads it in order, and should not cost a round trip for each image.
constexpr int kMostPartsAhead = 32;

using Place = std::pair<int, int64_t>;  // An image, and a row of it.

struct Part {
  Place end;
  bool is_bytes = false;
  std::string data;
  std::string checksums;  // Of all its image's parts.
  bool is_checked = false;
};

class SqlSnapshot final : public Snapshot {
 public:
  SqlSnapshot(Database::Transaction transaction, StoredCollection collection)
      : transaction_(std::move(transaction)), collection_(std::move(collection)) {}

  const StoredCollection& collection() const override { return collection_; }

  absl::StatusOr<std::vector<ImageInfo>> ListImages(int first, int count) override {
    OCULA_ASSIGN_OR_RETURN(std::vector<ImageRecord> records, ReadRecords(first, count));
    std::vector<ImageInfo> images;
    for (ImageRecord& record : records) {
      OCULA_RETURN_IF_ERROR(Check(record));
      images.push_back({static_cast<int>(record.image),
                        static_cast<int>(record.rows),
                        std::move(record.label),
                        {static_cast<int>(record.width), static_cast<int>(record.height)}});
    }
    return images;
  }

  absl::StatusOr<std::vector<int>> ListRemovals(int skipped) override {
    std::vector<int> images;
    OCULA_RETURN_IF_ERROR(transaction_->Run(
        "SELECT image FROM removals WHERE generation = $1 AND ordinal >= $2 ORDER BY image",
        {collection_.generation, skipped}, [&](const Row& row) { images.push_back(row.Int(0)); }));
    return images;
  }

  absl::StatusOr<Tensor> ReadRows(int image, int first_row, int rows) override {
    TensorSpec spec{.shape = {rows, collection_.info.length}};
    std::string bytes;
    const int64_t end_row = int64_t{first_row} + rows;
    for (int64_t row = first_row; row < end_row; row = parts_[current_].end.second) {
      OCULA_RETURN_IF_ERROR(MoveToChecked({image, row}));
      const Part& part = parts_[current_];
      spec.type = TypeOf(part);
      bytes.reserve(spec.bytes());
      bytes.append(part.data, (row - StartOf(part).second) * spec.row_bytes(),
                   (end_row - row) * spec.row_bytes());
    }
    return Tensor::FromBytes(spec, std::move(bytes));
  }

  absl::StatusOr<Tensor> ReadKeypoints(int image) override {
    OCULA_ASSIGN_OR_RETURN(const std::vector<ImageRecord> records, ReadRecords(image, 1));
    if (records.empty() || records[0].image != image)
      return NoSuchImage(collection_.info.name, image);
    const TensorSpec spec{ElementType::kFloat32, {records[0].rows, kKeypointColumns}};
    std::string bytes, checksums;
    absl::Status read = transaction_->Run(
        "SELECT end_row, data FROM keypoints WHERE generation = $1 AND image = $2 ORDER BY end_row",
        {collection_.generation, image}, [&](const Row& row) {
          checksums += PartChecksum(row.Int64(0), spec.row_bytes(), row.Bytes(1));
          bytes += row.Bytes(1);
        });
    if (!read.ok() && !absl::IsDataLoss(read)) return read;
    if (read.ok() && std::ssize(bytes) == spec.bytes() &&
        records[0].part_checksums.ends_with(checksums))
      return Tensor::FromBytes(spec, std::move(bytes));
    return DamagedImage(collection_.info.name, image,
                        read.ok() ? "its keypoints do not match their checksum" : read.message());
  }

  absl::StatusOr<std::optional<Checked>> CheckImage(int first) override {
    OCULA_ASSIGN_OR_RETURN(const std::vector<ImageRecord> records, ReadRecords(first, 1));
    if (records.empty()) return std::nullopt;
    Checked checked{static_cast<int>(records[0].image), Check(records[0])};
    for (int64_t row = 0; row < records[0].rows && checked.damage.ok();) {
      checked.damage = MoveToChecked({checked.image, row});
      if (!checked.damage.ok()) break;
      checked.bytes += std::ssize(parts_[current_].data);
      row = parts_[current_].end.second;
    }
    if (checked.damage.ok() && records[0].width > 0)
      checked.damage = ReadKeypoints(checked.image).status();
    if (!checked.damage.ok() && !absl::IsDataLoss(checked.damage)) return checked.damage;
    return checked;
  }

  absl::Status CheckCount() override {
    int64_t listed = 0;
    OCULA_RETURN_IF_ERROR(transaction_->Run("SELECT count(*) FROM images WHERE generation = $1",
                                            {collection_.generation},
                                            [&](const Row& row) { listed = row.Int64(0); }));
    if (listed == collection_.info.images) return absl::OkStatus();
    return MissingImages(collection_.info.name, listed, collection_.info.images);
  }

 private:
  absl::StatusOr<std::vector<ImageRecord>> ReadRecords(int first, int count) {
    std::vector<ImageRecord> records;
    OCULA_RETURN_IF_ERROR(transaction_->Run(
        absl::StrCat("SELECT ", ImageRecord::kColumns,
                     " FROM images WHERE generation = $1 AND image >= $2 ORDER BY image LIMIT $3"),
        {collection_.generation, first, count},
        [&](const Row& row) { records.push_back(ImageRecord::Read(row)); }));
    return records;
  }

  absl::Status Check(const ImageRecord& record) const {
    if (record.checksum == record.RightChecksum(collection_.generation)) return absl::OkStatus();
    return DamagedImage(collection_.info.name, record.image,
                        "its label or size does not match its checksum");
  }

  absl::Status MoveToChecked(Place place) {
    OCULA_RETURN_IF_ERROR(MoveTo(place));
    Part& part = parts_[current_];
    if (part.is_checked) return absl::OkStatus();
    const std::string right = PartChecksum(part.end.second, RowBytesOf(part), part.data);
    const size_t at = (part.end.second - 1) / RowsPerPart(RowBytesOf(part)) * right.size();
    part.is_checked =
        at < part.checksums.size() && part.checksums.substr(at, right.size()) == right;
    if (part.is_checked) return absl::OkStatus();
    return DamagedImage(collection_.info.name, place.first, "its rows do not match their checksum");
  }

  int64_t RowBytesOf(const Part& part) const {
    return int64_t{std::max(collection_.info.length, 1)} * SizeOf(TypeOf(part));
  }

  ElementType TypeOf(const Part& part) const {
    return part.is_bytes ? ElementType::kUint8
                         : collection_.info.element_type.value_or(ElementType::kUint8);
  }

  Place StartOf(const Part& part) const {
    return {part.end.first, part.end.second - std::ssize(part.data) / RowBytesOf(part)};
  }

  // Makes the current part the one that holds the row.
  absl::Status MoveTo(Place place) {
    const auto held = std::ranges::upper_bound(parts_, place, {}, &Part::end);
    if (held != parts_.end() && StartOf(*held) <= place) {
      current_ = held - parts_.begin();
      return absl::OkStatus();
    }
    const bool is_in_order = held == parts_.end() && current_ + 1 == std::ssize(parts_);
    const int64_t count =
        is_in_order ? std::min<int64_t>(2 * std::ssize(parts_), kMostPartsAhead) : 1;
    parts_.clear();
    current_ = 0;
    const auto keep = [&](const Row& row) {
      const bool is_bytes = row.Int(2) == static_cast<int>(ElementType::kUint8);
      parts_.push_back({{row.Int(0), row.Int64(1)}, is_bytes, row.Text(3), row.Text(4)});
    };
    // Damage to a later part is no concern of this one's.
    absl::Status read = transaction_->Run(
        "SELECT image, end_row, (SELECT kept_type FROM images WHERE images.generation = $1 AND "
        "images.image = parts.image), data, (SELECT part_checksums FROM images WHERE "
        "images.generation = $1 AND images.image = parts.image) FROM parts WHERE generation = $1 "
        "AND (image, end_row) > ($2, $3) ORDER BY image, end_row LIMIT $4",
        {collection_.generation, place.first, place.second, count}, keep);
    if (!read.ok() && !absl::IsDataLoss(read)) return read;
    if (!parts_.empty() && StartOf(parts_[0]) <= place) return absl::OkStatus();
    return DamagedImage(collection_.info.name, place.first,
                        read.ok() ? "some of its rows are missing" : read.message());
  }

  const Database::Transaction transaction_;
  const StoredCollection collection_;
  std::vector<Part> parts_;  // Consecutive ones.
  int64_t current_ = 0;
};

}  // namespace

std::unique_ptr<Snapshot> NewSqlSnapshot(Database::Transaction transaction,
                                         StoredCollection collection) {
  return std::make_unique<SqlSnapshot>(std::move(transaction), std::move(collection));
}

}  // namespace ocula::server
