#include "server/store/sqlite_store.h"

#include <algorithm>

#include "common/status.h"
#include "server/store/database.h"

namespace ocula::server {
namespace {

using sqlite::Connection;
using sqlite::Row;
using sqlite::Value;

// Small enough that reading some of an image reads little else.
constexpr int64_t kPartBytes = 256 << 10;
constexpr absl::Duration kWritesKeptFor = absl::Hours(24);

// Those that have not expired, and whose names compare with `name` by the SQL operator.
absl::StatusOr<std::vector<StoredCollection>> SelectCollections(Connection& connection,
                                                                absl::Time now,
                                                                absl::string_view comparison,
                                                                const std::string& name,
                                                                int count) {
  std::vector<StoredCollection> found;
  const auto read = [&](const Row& row) {
    CollectionInfo info{.name = row.Text(2),
                        .length = row.Int(3),
                        .images = row.Int(4),
                        .rows = row.Int64(5),
                        .next_image = row.Int(6),
                        .create_time = absl::FromUnixMicros(row.Int64(7))};
    if (!row.IsNull(8)) info.expire_time = absl::FromUnixMicros(row.Int64(8));
    if (!row.IsNull(9)) info.element_type = static_cast<ElementType>(row.Int(9));
    found.push_back({std::move(info), row.Int64(0), row.Int(1)});
  };
  OCULA_RETURN_IF_ERROR(connection.Run(
      absl::StrCat("SELECT generation, wide_images, name, length, images, row_count, next_image, "
                   "create_time, expire_time, element_type FROM collections WHERE name ",
                   comparison,
                   " ? AND (expire_time IS NULL OR expire_time > ?) ORDER BY name LIMIT ?"),
      {name, absl::ToUnixMicros(now), count}, read));
  return found;
}

absl::StatusOr<StoredCollection> Find(Connection& connection, absl::Time now,
                                      const std::string& name) {
  OCULA_ASSIGN_OR_RETURN(auto found, SelectCollections(connection, now, "=", name, 1));
  if (found.empty())
    return absl::NotFoundError(absl::StrCat("no collection is called ", Quoted(name)));
  return std::move(found[0]);
}

// Replaces any collection of the name with an empty one.
absl::Status StartGeneration(Connection& connection, const CollectionInfo& info) {
  OCULA_RETURN_IF_ERROR(connection.Run("DELETE FROM collections WHERE name = ?", {info.name}));
  return connection.Run(
      "INSERT INTO collections (generation, name, create_time, expire_time) VALUES (random(), ?, "
      "?, ?)",
      {info.name, absl::ToUnixMicros(info.create_time),
       info.expire_time ? Value(absl::ToUnixMicros(*info.expire_time)) : nullptr});
}

absl::Status SaveCounts(Connection& connection, const StoredCollection& collection) {
  const CollectionInfo& info = collection.info;
  return connection.Run(
      "UPDATE collections SET element_type = ?, length = ?, images = ?, wide_images = ?, "
      "row_count = ?, next_image = ? WHERE generation = ?",
      {info.element_type ? Value(static_cast<int64_t>(*info.element_type)) : nullptr, info.length,
       info.images, collection.wide_images, info.rows, info.next_image, collection.generation});
}

absl::Status InsertImage(Connection& connection, int64_t generation, int index,
                         const ImageToStore& image) {
  const TensorSpec& spec = image.rows.spec();
  const ElementType kept_type = spec.rows() == 0 ? ElementType::kUint8 : spec.type;
  OCULA_RETURN_IF_ERROR(connection.Run(
      "INSERT INTO images VALUES (?, ?, ?, ?, ?)",
      {generation, index, spec.rows(), static_cast<int64_t>(kept_type), image.label}));
  for (int64_t row = 0; row < spec.rows();) {
    const int64_t count = std::min(spec.rows() - row, kPartBytes / spec.row_bytes());
    const std::string part = image.rows.Slice(row, count).ToBytes();
    row += count;
    OCULA_RETURN_IF_ERROR(connection.Run("INSERT INTO parts VALUES (?, ?, ?, ?)",
                                         {generation, index, row, std::as_bytes(std::span(part))}));
  }
  return absl::OkStatus();
}

class SqliteSnapshot final : public Snapshot {
 public:
  SqliteSnapshot(Database::Transaction transaction, StoredCollection collection)
      : transaction_(std::move(transaction)), collection_(std::move(collection)) {}

  const StoredCollection& collection() const override { return collection_; }

  absl::StatusOr<std::vector<ImageInfo>> ListImages(int first, int count) override {
    std::vector<ImageInfo> images;
    OCULA_RETURN_IF_ERROR(transaction_->Run(
        "SELECT image, row_count, label FROM images WHERE generation = ? AND image >= ? "
        "ORDER BY image LIMIT ?",
        {collection_.generation, first, count},
        [&](const Row& row) { images.push_back({row.Int(0), row.Int(1), row.Text(2)}); }));
    return images;
  }

  absl::StatusOr<std::vector<int>> ListRemovals(int skipped) override {
    std::vector<int> images;
    OCULA_RETURN_IF_ERROR(transaction_->Run(
        "SELECT image FROM removals WHERE generation = ? AND ordinal >= ? ORDER BY image",
        {collection_.generation, skipped}, [&](const Row& row) { images.push_back(row.Int(0)); }));
    return images;
  }

  absl::StatusOr<Tensor> ReadRows(int image, int first_row, int rows) override {
    TensorSpec spec{.shape = {rows, collection_.info.length}};
    const int64_t end_row = int64_t{first_row} + rows;
    std::string bytes;
    bool is_sound = true;
    const auto append = [&](const Row& row) {
      spec.type = row.Int(0) == static_cast<int>(ElementType::kUint8)
                      ? ElementType::kUint8
                      : collection_.info.element_type.value_or(ElementType::kUint8);
      bytes.reserve(spec.bytes());
      const sqlite::Blob part = row.Bytes(2);
      // What is wanted and still missing, in the part's own offsets.
      const int64_t skipped =
          std::ssize(part) + std::ssize(bytes) - (row.Int64(1) - first_row) * spec.row_bytes();
      is_sound = is_sound && skipped >= 0 && skipped < std::ssize(part);
      if (!is_sound) return;
      bytes.append(reinterpret_cast<const char*>(part.data()) + skipped,
                   std::min(std::ssize(part) - skipped, spec.bytes() - std::ssize(bytes)));
    };
    OCULA_RETURN_IF_ERROR(transaction_->Run(
        "SELECT kept_type, end_row, data FROM images JOIN parts USING (generation, image) "
        "WHERE generation = ?1 AND image = ?2 AND end_row > ?3 AND end_row <= (SELECT min(end_row) "
        "FROM parts WHERE generation = ?1 AND image = ?2 AND end_row >= ?4) ORDER BY end_row",
        {collection_.generation, image, first_row, end_row}, append));
    if (is_sound && std::ssize(bytes) == spec.bytes())
      return Tensor::FromBytes(spec, std::move(bytes));
    return absl::DataLossError(absl::StrCat("rows of image ", image, " of collection ",
                                            Quoted(collection_.info.name),
                                            " are missing from the database"));
  }

 private:
  const Database::Transaction transaction_;
  const StoredCollection collection_;
};

class SqliteStore final : public Store {
 public:
  SqliteStore(std::filesystem::path folder, std::function<absl::Time()> now)
      : database_(std::move(folder)), now_(std::move(now)) {}

  absl::StatusOr<std::unique_ptr<Snapshot>> Open(const std::string& name) override {
    OCULA_ASSIGN_OR_RETURN(Database::Transaction transaction, database_.Read());
    OCULA_ASSIGN_OR_RETURN(StoredCollection collection, Find(*transaction, now_(), name));
    return std::make_unique<SqliteSnapshot>(std::move(transaction), std::move(collection));
  }

  absl::StatusOr<std::vector<CollectionInfo>> List(const std::string& after, int count) override {
    OCULA_ASSIGN_OR_RETURN(const Database::Transaction transaction, database_.Read());
    OCULA_ASSIGN_OR_RETURN(auto found, SelectCollections(*transaction, now_(), ">", after, count));
    std::vector<CollectionInfo> infos(found.size());
    std::ranges::transform(found, infos.begin(), &StoredCollection::info);
    return infos;
  }

  absl::StatusOr<CollectionInfo> Create(const WriteId& write, const std::string& name,
                                        std::optional<absl::Duration> ttl) override {
    const auto made_at = [&](int64_t micros) {
      CollectionInfo info{.name = name, .create_time = absl::FromUnixMicros(micros)};
      if (ttl) info.expire_time = info.create_time + absl::Ceil(*ttl, absl::Microseconds(1));
      return info;
    };
    const auto create = [&](Connection& connection, absl::Time now) -> absl::StatusOr<int64_t> {
      OCULA_ASSIGN_OR_RETURN(const auto taken, SelectCollections(connection, now, "=", name, 1));
      if (!taken.empty()) {
        return absl::AlreadyExistsError(
            absl::StrCat("collection ", Quoted(name), " already exists"));
      }
      OCULA_RETURN_IF_ERROR(StartGeneration(connection, made_at(absl::ToUnixMicros(now))));
      return absl::ToUnixMicros(now);
    };
    OCULA_ASSIGN_OR_RETURN(const int64_t micros, WriteOnce(write, create));
    return made_at(micros);
  }

  absl::StatusOr<int> Add(const WriteId& write, const std::string& name,
                          const std::vector<ImageToStore>& images) override {
    return Change(write, name, [&](Connection& connection, const StoredCollection& before) {
      OCULA_ASSIGN_OR_RETURN(const StoredCollection after, WithImages(before, images));
      int index = before.info.next_image;
      for (const ImageToStore& image : images) {
        OCULA_RETURN_IF_ERROR(InsertImage(connection, before.generation, index++, image));
      }
      return SaveCounts(connection, after);
    });
  }

  absl::Status Remove(const WriteId& write, const std::string& name, int image) override {
    const auto remove = [&](Connection& connection, const StoredCollection& before) {
      StoredCollection after = before;
      OCULA_RETURN_IF_ERROR(connection.Run(
          "DELETE FROM images WHERE generation = ? AND image = ? RETURNING row_count, kept_type",
          {before.generation, image}, [&](const Row& row) {
            --after.info.images;
            after.info.rows -= row.Int(0);
            if (row.Int(1) == static_cast<int>(ElementType::kFloat32)) --after.wide_images;
          }));
      if (after.info.images == before.info.images) return NoSuchImage(name, image);
      OCULA_RETURN_IF_ERROR(connection.Run("INSERT INTO removals VALUES (?, ?, ?)",
                                           {before.generation, before.removed_images(), image}));
      return SaveCounts(connection, after);
    };
    return Change(write, name, remove).status();
  }

  absl::Status Clear(const WriteId& write, const std::string& name) override {
    const auto clear = [](Connection& connection, const StoredCollection& before) {
      return StartGeneration(connection, before.info);
    };
    return Change(write, name, clear).status();
  }

  absl::Status Delete(const WriteId& write, const std::string& name) override {
    const auto erase = [](Connection& connection, const StoredCollection& before) {
      return connection.Run("DELETE FROM collections WHERE generation = ?", {before.generation});
    };
    return Change(write, name, erase).status();
  }

  absl::StatusOr<StoreTotals> Count() override {
    OCULA_ASSIGN_OR_RETURN(const Database::Transaction transaction, database_.Read());
    StoreTotals totals;
    OCULA_RETURN_IF_ERROR(
        transaction->Run("SELECT count(*), sum(row_count) FROM collections WHERE expire_time IS "
                         "NULL OR expire_time > ?",
                         {absl::ToUnixMicros(now_())},
                         [&](const Row& row) { totals = {row.Int64(0), row.Int64(1)}; }));
    return totals;
  }

  absl::Status Tidy() override {
    const auto forget = [now = now_()](Connection& connection) {
      OCULA_RETURN_IF_ERROR(connection.Run("DELETE FROM collections WHERE expire_time <= ?",
                                           {absl::ToUnixMicros(now)}));
      return connection.Run("DELETE FROM writes WHERE time < ?",
                            {absl::ToUnixMicros(now - kWritesKeptFor)});
    };
    OCULA_RETURN_IF_ERROR(database_.Write(forget));
    // Apart, since moving pages needs free space; and 256 MiB at a time, since writers wait.
    return database_.Write(
        [](Connection& connection) { return connection.Run("PRAGMA incremental_vacuum(16384)"); });
  }

 private:
  // Makes the change, and remembers its result, unless the id shows that it has been made.
  absl::StatusOr<int64_t> WriteOnce(
      const WriteId& write,
      const std::function<absl::StatusOr<int64_t>(Connection&, absl::Time)>& change) {
    int64_t result = 0;
    const auto once = [&](Connection& connection) {
      std::optional<std::string> earlier;
      OCULA_RETURN_IF_ERROR(connection.Run("SELECT digest, result FROM writes WHERE id = ?",
                                           {write.id}, [&](const Row& row) {
                                             earlier = row.Text(0);
                                             result = row.Int64(1);
                                           }));
      if (earlier == write.digest) return absl::OkStatus();
      if (earlier)
        return Invalid("request_id ", Quoted(write.id), " was used for a different write");
      const absl::Time now = now_();
      OCULA_ASSIGN_OR_RETURN(result, change(connection, now));
      if (write.id.empty()) return absl::OkStatus();
      return connection.Run(
          "INSERT INTO writes VALUES (?, ?, ?, ?)",
          {write.id, std::as_bytes(std::span(write.digest)), result, absl::ToUnixMicros(now)});
    };
    OCULA_RETURN_IF_ERROR(database_.Write(once));
    return result;
  }

  // WriteOnce() on a collection that must exist. Returns its next image's index beforehand.
  absl::StatusOr<int> Change(
      const WriteId& write, const std::string& name,
      const std::function<absl::Status(Connection&, const StoredCollection&)>& change) {
    const auto apply = [&](Connection& connection, absl::Time now) -> absl::StatusOr<int64_t> {
      OCULA_ASSIGN_OR_RETURN(const StoredCollection before, Find(connection, now, name));
      OCULA_RETURN_IF_ERROR(change(connection, before));
      return before.info.next_image;
    };
    OCULA_ASSIGN_OR_RETURN(const int64_t next_image, WriteOnce(write, apply));
    return static_cast<int>(next_image);
  }

  Database database_;
  const std::function<absl::Time()> now_;
};

}  // namespace

std::unique_ptr<Store> NewSqliteStore(std::filesystem::path folder,
                                      std::function<absl::Time()> now) {
  return std::make_unique<SqliteStore>(std::move(folder), std::move(now));
}

}  // namespace ocula::server
