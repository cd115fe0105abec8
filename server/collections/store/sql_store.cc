#include "server/collections/store/sql_store.h"

#include <algorithm>
#include <random>

#include "common/status.h"
#include "common/wire/feature_json.h"
#include "server/collections/store/database.h"
#include "server/collections/store/garbage.h"
#include "server/collections/store/records.h"
#include "server/collections/store/sql_snapshot.h"

namespace ocula::server {
namespace {

using sql::Row;
using sql::Session;
using sql::Value;

constexpr absl::Duration kWritesKeptFor = absl::Hours(24);
constexpr absl::Duration kStagedKeptFor = absl::Hours(1);
// An import's images are a collection whose name starts with this. No other's can, being UTF-8, and
// they all sort before it.
constexpr std::string_view kStaged = "\xff";

Value TimeOrNull(std::optional<absl::Time> time) {
  return time ? Value(absl::ToUnixMicros(*time)) : nullptr;
}

// Those that have not expired, and whose names compare with `name` by the SQL operator.
absl::StatusOr<std::vector<StoredCollection>> SelectCollections(Session& session, absl::Time now,
                                                                absl::string_view comparison,
                                                                const std::string& name,
                                                                int count) {
  std::vector<StoredCollection> found;
  absl::Status damage;
  const auto read = [&](const Row& row) {
    CollectionInfo info{.name = row.Text(2),
                        .length = row.Int(3),
                        .images = row.Int(4),
                        .rows = row.Int64(5),
                        .next_image = row.Int(6),
                        .create_time = absl::FromUnixMicros(row.Int64(7))};
    if (!row.IsNull(8)) info.expire_time = absl::FromUnixMicros(row.Int64(8));
    if (!row.IsNull(9)) info.element_type = static_cast<ElementType>(row.Int(9));
    info.has_keypoints = row.Int(10) != 0;
    if (!row.Bytes(11).empty()) {
      const absl::StatusOr<FeatureOptions> features = wire::FeatureOptionsFromJson(row.Text(11));
      if (features.ok()) info.features = *features;
      if (!features.ok())
        damage = absl::DataLossError(absl::StrCat(
            "collection ", Quoted(info.name), " is damaged: its ", features.status().message()));
    }
    found.push_back({std::move(info), row.Int64(0), row.Int(1)});
  };
  OCULA_RETURN_IF_ERROR(session.Run(
      absl::StrCat("SELECT generation, wide_images, name, length, images, row_count, next_image, "
                   "create_time, expire_time, element_type, has_keypoints, features FROM "
                   "collections WHERE name ",
                   comparison,
                   " $1 AND (expire_time IS NULL OR expire_time > $2) ORDER BY name LIMIT $3"),
      {name, absl::ToUnixMicros(now), count}, read));
  OCULA_RETURN_IF_ERROR(damage);
  return found;
}

absl::StatusOr<StoredCollection> Find(Session& session, absl::Time now, const std::string& name) {
  OCULA_ASSIGN_OR_RETURN(auto found, SelectCollections(session, now, "=", name, 1));
  if (found.empty())
    return absl::NotFoundError(absl::StrCat("no collection is called ", Quoted(name)));
  return std::move(found[0]);
}

absl::Status CheckNameIsFree(Session& session, absl::Time now, const std::string& name) {
  OCULA_ASSIGN_OR_RETURN(const auto taken, SelectCollections(session, now, "=", name, 1));
  if (taken.empty()) return absl::OkStatus();
  return absl::AlreadyExistsError(absl::StrCat("collection ", Quoted(name), " already exists"));
}

absl::Status Erase(Session& session, const std::string& name) {
  return DiscardCollections(session, "name = $1", {name});
}

std::string FeaturesText(const CollectionInfo& info) {
  return info.features ? wire::ToJson(*info.features) : "";
}

// Replaces any collection of the name with an empty one.
absl::StatusOr<StoredCollection> StartGeneration(Session& session, const CollectionInfo& info) {
  std::random_device random;
  const int64_t generation = std::uniform_int_distribution<int64_t>()(random);
  OCULA_RETURN_IF_ERROR(Erase(session, info.name));
  const std::string features = FeaturesText(info);
  OCULA_RETURN_IF_ERROR(session.Run(
      "INSERT INTO collections (generation, name, create_time, expire_time, has_keypoints, "
      "features) VALUES ($1, $2, $3, $4, $5, $6)",
      {generation, info.name, absl::ToUnixMicros(info.create_time), TimeOrNull(info.expire_time),
       info.features ? 1 : 0, std::as_bytes(std::span(features))}));
  return StoredCollection{{.name = info.name,
                           .create_time = info.create_time,
                           .expire_time = info.expire_time,
                           .features = info.features,
                           .has_keypoints = info.features.has_value()},
                          generation};
}

// What an import has so far, which may be nothing.
absl::StatusOr<StoredCollection> FindStaged(Session& session, absl::Time now,
                                            const std::string& name) {
  absl::StatusOr<StoredCollection> found = Find(session, now, name);
  if (!absl::IsNotFound(found.status())) return found;
  return StartGeneration(session, {.name = name, .create_time = now});
}

absl::Status Save(Session& session, const StoredCollection& collection) {
  const CollectionInfo& info = collection.info;
  const std::string features = FeaturesText(info);
  return session.Run(
      "UPDATE collections SET name = $1, create_time = $2, expire_time = $3, element_type = $4, "
      "length = $5, images = $6, wide_images = $7, row_count = $8, next_image = $9, "
      "has_keypoints = $11, features = $12 WHERE generation = $10",
      {info.name, absl::ToUnixMicros(info.create_time), TimeOrNull(info.expire_time),
       info.element_type ? Value(static_cast<int64_t>(*info.element_type)) : nullptr, info.length,
       info.images, collection.wide_images, info.rows, info.next_image, collection.generation,
       info.has_keypoints ? 1 : 0, std::as_bytes(std::span(features))});
}

absl::Status InsertParts(Session& session, absl::string_view table, int64_t generation,
                         const Tensor& rows, ImageRecord& record) {
  const TensorSpec& spec = rows.spec();
  for (int64_t row = 0; row < spec.rows();) {
    const int64_t count = std::min(spec.rows() - row, RowsPerPart(spec.row_bytes()));
    const std::string part = rows.Slice(row, count).ToBytes();
    row += count;
    record.part_checksums += PartChecksum(row, spec.row_bytes(), part);
    OCULA_RETURN_IF_ERROR(
        session.Run(absl::StrCat("INSERT INTO ", table, " VALUES ($1, $2, $3, $4)"),
                    {generation, record.image, row, std::as_bytes(std::span(part))}));
  }
  return absl::OkStatus();
}

absl::Status InsertImage(Session& session, int64_t generation, int index,
                         const ImageToStore& image) {
  const TensorSpec& spec = image.rows.spec();
  const ElementType kept_type = spec.rows() == 0 ? ElementType::kUint8 : spec.type;
  ImageRecord record{index,       spec.rows(),      static_cast<int64_t>(kept_type),
                     image.label, image.size.width, image.size.height};
  // PostgreSQL wants the image before its parts.
  OCULA_RETURN_IF_ERROR(
      session.Run("INSERT INTO images (generation, image, row_count, kept_type, label, width, "
                  "height) VALUES ($1, $2, $3, $4, $5, $6, $7)",
                  {generation, index, record.rows, record.kept_type, record.label, record.width,
                   record.height}));
  OCULA_RETURN_IF_ERROR(InsertParts(session, "parts", generation, image.rows, record));
  OCULA_RETURN_IF_ERROR(InsertParts(session, "keypoints", generation, image.keypoints, record));
  return record.SaveChecksums(session, generation);
}

// Returns the collection without it.
absl::StatusOr<StoredCollection> DeleteImage(Session& session, StoredCollection collection,
                                             int image) {
  constexpr auto kWide = static_cast<int64_t>(ElementType::kFloat32);
  const int64_t generation = collection.generation;
  std::optional<ImageRecord> record;
  OCULA_RETURN_IF_ERROR(
      session.Run(absl::StrCat("DELETE FROM images WHERE generation = $1 AND image = $2 RETURNING ",
                               ImageRecord::kColumns),
                  {generation, image}, [&](const Row& row) { record = ImageRecord::Read(row); }));
  if (!record) return NoSuchImage(collection.info.name, image);
  OCULA_RETURN_IF_ERROR(DiscardRowsOf(session, generation, image));
  --collection.info.images;
  collection.info.rows -= record->rows;
  collection.wide_images -= record->kept_type == kWide ? 1 : 0;
  if (record->checksum == record->RightChecksum(generation)) return collection;
  // A damaged record cannot say what it held.
  OCULA_RETURN_IF_ERROR(session.Run(
      "SELECT CAST(sum(row_count) AS BIGINT), count(*) FILTER (WHERE kept_type = $2) FROM images "
      "WHERE generation = $1",
      {generation, kWide}, [&](const Row& row) {
        collection.info.rows = row.Int64(0);
        collection.wide_images = row.Int(1);
      }));
  return collection;
}

class SqlStore final : public Store {
 public:
  SqlStore(sql::Driver driver, std::function<absl::Time()> now)
      : database_(std::move(driver)), now_(std::move(now)) {}

  absl::StatusOr<std::unique_ptr<Snapshot>> Open(const std::string& name, Caller caller) override {
    OCULA_ASSIGN_OR_RETURN(Database::Reading reading, database_.Read(caller));
    OCULA_ASSIGN_OR_RETURN(StoredCollection collection, Find(*reading.transaction, now_(), name));
    collection.epoch = reading.epoch;
    return NewSqlSnapshot(std::move(reading.transaction), std::move(collection));
  }

  absl::StatusOr<std::vector<CollectionInfo>> List(const std::string& prefix,
                                                   const std::string& after, int count) override {
    OCULA_ASSIGN_OR_RETURN(const Database::Reading reading, database_.Read());
    OCULA_ASSIGN_OR_RETURN(
        auto found, SelectCollections(*reading.transaction, now_(), after < prefix ? ">=" : ">",
                                      std::max(after, prefix), count));
    std::vector<CollectionInfo> infos;
    for (StoredCollection& each : found) {
      if (each.info.name < kStaged && each.info.name.starts_with(prefix))
        infos.push_back(std::move(each.info));
    }
    return infos;
  }

  absl::StatusOr<CollectionInfo> Create(const WriteId& write, const std::string& name,
                                        std::optional<absl::Duration> ttl,
                                        const std::optional<FeatureOptions>& features) override {
    const auto made_at = [&](int64_t micros) {
      CollectionInfo info{.name = name,
                          .create_time = absl::FromUnixMicros(micros),
                          .features = features,
                          .has_keypoints = features.has_value()};
      if (ttl) info.expire_time = info.create_time + absl::Ceil(*ttl, absl::Microseconds(1));
      return info;
    };
    const auto create = [&](Session& session, absl::Time now) -> absl::StatusOr<int64_t> {
      OCULA_RETURN_IF_ERROR(CheckNameIsFree(session, now, name));
      OCULA_RETURN_IF_ERROR(StartGeneration(session, made_at(absl::ToUnixMicros(now))).status());
      return absl::ToUnixMicros(now);
    };
    OCULA_ASSIGN_OR_RETURN(const int64_t micros, WriteOnce(&Database::Add, write, {name}, create));
    return made_at(micros);
  }

  absl::StatusOr<int> Add(const WriteId& write, const std::string& name,
                          const std::vector<ImageToStore>& images) override {
    return Change(
        &Database::Add, write, name, [&](Session& session, const StoredCollection& before) {
          OCULA_ASSIGN_OR_RETURN(const StoredCollection after, WithImages(before, images));
          int index = before.info.next_image;
          for (const ImageToStore& image : images) {
            OCULA_RETURN_IF_ERROR(InsertImage(session, before.generation, index++, image));
          }
          return Save(session, after);
        });
  }

  absl::Status Remove(const WriteId& write, const std::string& name, int image) override {
    const auto remove = [&](Session& session, const StoredCollection& before) {
      OCULA_ASSIGN_OR_RETURN(const StoredCollection after, DeleteImage(session, before, image));
      OCULA_RETURN_IF_ERROR(session.Run("INSERT INTO removals VALUES ($1, $2, $3)",
                                        {before.generation, before.removed_images(), image}));
      return Save(session, after);
    };
    return Discard(write, name, remove);
  }

  absl::Status Clear(const WriteId& write, const std::string& name) override {
    const auto clear = [](Session& session, const StoredCollection& before) {
      return StartGeneration(session, before.info).status();
    };
    return Discard(write, name, clear);
  }

  absl::Status Delete(const WriteId& write, const std::string& name) override {
    const auto erase = [](Session& session, const StoredCollection& before) {
      return Erase(session, before.info.name);
    };
    return Discard(write, name, erase);
  }

  absl::Status Stage(const WriteId& write, const std::string& import_id,
                     const std::vector<ImageToStore>& images,
                     const std::vector<int>& indices) override {
    const std::string name = std::string(kStaged) + import_id;
    const auto stage = [&](Session& session, absl::Time now) -> absl::StatusOr<int64_t> {
      OCULA_ASSIGN_OR_RETURN(StoredCollection staged, FindStaged(session, now, name));
      staged.info.name = import_id;  // For errors.
      OCULA_ASSIGN_OR_RETURN(staged, WithImagesAt(staged, images, indices));
      for (size_t i = 0; i < images.size(); ++i) {
        OCULA_RETURN_IF_ERROR(InsertImage(session, staged.generation, indices[i], images[i]));
      }
      staged.info.name = name;
      staged.info.expire_time = now + kStagedKeptFor;
      OCULA_RETURN_IF_ERROR(Save(session, staged));
      return 0;
    };
    return WriteOnce(&Database::Add, write, {name}, stage).status();
  }

  absl::Status Import(const WriteId& write, const std::string& import_id,
                      const CollectionInfo& info, bool replace) override {
    const std::string name = std::string(kStaged) + import_id;
    const auto publish = [&](Session& session, absl::Time now) -> absl::StatusOr<int64_t> {
      if (!replace) OCULA_RETURN_IF_ERROR(CheckNameIsFree(session, now, info.name));
      OCULA_ASSIGN_OR_RETURN(StoredCollection staged, FindStaged(session, now, name));
      OCULA_RETURN_IF_ERROR(CheckImport(staged.info, info, now));
      OCULA_RETURN_IF_ERROR(Erase(session, info.name));
      staged.info = info;
      OCULA_RETURN_IF_ERROR(Save(session, staged));
      return 0;
    };
    OCULA_RETURN_IF_ERROR(WriteOnce(&Database::Add, write, {name, info.name}, publish).status());
    if (replace) Reclaim();
    return absl::OkStatus();
  }

  absl::StatusOr<StoreTotals> Count() override {
    OCULA_ASSIGN_OR_RETURN(const Database::Reading reading, database_.Read());
    StoreTotals totals;
    OCULA_RETURN_IF_ERROR(
        reading.transaction->Run("SELECT count(*), CAST(sum(row_count) AS BIGINT) FROM collections "
                                 "WHERE name < $1 AND (expire_time IS NULL OR expire_time > $2)",
                                 {kStaged, absl::ToUnixMicros(now_())},
                                 [&](const Row& row) { totals = {row.Int64(0), row.Int64(1)}; }));
    return totals;
  }

  absl::Status Tidy() override {
    const auto forget = [now = now_()](Session& session) {
      OCULA_RETURN_IF_ERROR(
          DiscardCollections(session, "expire_time <= $1", {absl::ToUnixMicros(now)}));
      return session.Run("DELETE FROM writes WHERE time < $1",
                         {absl::ToUnixMicros(now - kWritesKeptFor)});
    };
    // No collection has this name, so only those who tidy take turns.
    absl::Status tidied = database_.Free({""}, forget);
    // On a full disk, the rest makes room for the next try.
    if (!tidied.ok() && !absl::IsResourceExhausted(tidied)) return tidied;
    tidied.Update(Purge(database_));
    tidied.Update(Shrink(database_));
    return tidied;
  }

 private:
  using Transact = decltype(&Database::Add);
  using Edit = std::function<absl::Status(Session&, const StoredCollection&)>;

  // The write has been made, so what fails here is left for Tidy() to report.
  void Reclaim() {
    if (Purge(database_).ok() && database_.was_full()) Shrink(database_).IgnoreError();
  }

  absl::Status Discard(const WriteId& write, const std::string& name, const Edit& change) {
    OCULA_RETURN_IF_ERROR(Change(&Database::Free, write, name, change).status());
    Reclaim();
    return absl::OkStatus();
  }

  // Makes the change, and remembers its result, unless the id shows that it has been made. A repeat
  // names the same collections, so it waits for the first attempt, wherever that is running.
  absl::StatusOr<int64_t> WriteOnce(
      Transact transact, const WriteId& write, const std::vector<std::string>& names,
      const std::function<absl::StatusOr<int64_t>(Session&, absl::Time)>& change) {
    int64_t result = 0;
    const auto once = [&](Session& session) {
      std::optional<std::string> earlier;
      OCULA_RETURN_IF_ERROR(session.Run("SELECT digest, result FROM writes WHERE id = $1",
                                        {write.id}, [&](const Row& row) {
                                          earlier = row.Text(0);
                                          result = row.Int64(1);
                                        }));
      if (earlier == write.digest) return absl::OkStatus();
      if (earlier)
        return Invalid("request_id ", Quoted(write.id), " was used for a different write");
      const absl::Time now = now_();
      OCULA_ASSIGN_OR_RETURN(result, change(session, now));
      if (write.id.empty()) return absl::OkStatus();
      return session.Run(
          "INSERT INTO writes VALUES ($1, $2, $3, $4)",
          {write.id, std::as_bytes(std::span(write.digest)), result, absl::ToUnixMicros(now)});
    };
    OCULA_RETURN_IF_ERROR((database_.*transact)(names, once));
    return result;
  }

  // WriteOnce() on a collection that must exist. Returns its next image's index beforehand.
  absl::StatusOr<int> Change(Transact transact, const WriteId& write, const std::string& name,
                             const Edit& change) {
    const auto apply = [&](Session& session, absl::Time now) -> absl::StatusOr<int64_t> {
      OCULA_ASSIGN_OR_RETURN(const StoredCollection before, Find(session, now, name));
      OCULA_RETURN_IF_ERROR(change(session, before));
      return before.info.next_image;
    };
    OCULA_ASSIGN_OR_RETURN(const int64_t next_image, WriteOnce(transact, write, {name}, apply));
    return static_cast<int>(next_image);
  }

  Database database_;
  const std::function<absl::Time()> now_;
};

}  // namespace

std::unique_ptr<Store> NewSqlStore(sql::Driver driver, std::function<absl::Time()> now) {
  return std::make_unique<SqlStore>(std::move(driver), std::move(now));
}

}  // namespace ocula::server
