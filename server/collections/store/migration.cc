#include "server/collections/store/migration.h"

#include <vector>

#include "common/status.h"
#include "ocula/tensor.h"
#include "server/collections/store/records.h"

namespace ocula::server::sql {
namespace {

struct CollectionRows {
  int64_t generation = 0;
  int64_t length = 0;
};

absl::Status AddChecksums(Session& session, const CollectionRows& collection, ImageRecord image,
                          ImageSet& unreadable) {
  const int64_t generation = collection.generation;
  if (image.rows > 0 && !unreadable.contains({generation, image.image})) {
    const int64_t row_bytes = collection.length * SizeOf(static_cast<ElementType>(image.kept_type));
    const absl::Status read = session.Run(
        "SELECT end_row, data FROM parts WHERE generation = $1 AND image = $2 ORDER BY end_row",
        {generation, image.image}, [&](const Row& row) {
          image.part_checksums += PartChecksum(row.Int64(0), row_bytes, row.Bytes(1));
        });
    if (absl::IsDataLoss(read)) unreadable.insert({generation, image.image});
    OCULA_RETURN_IF_ERROR(read);
  }
  return image.SaveChecksums(session, generation);
}

// Rows are only read, so it needs little room.
absl::Status AddChecksums(Session& session, ImageSet& unreadable) {
  std::vector<CollectionRows> collections;
  OCULA_RETURN_IF_ERROR(
      session.Run("SELECT generation, length FROM collections", {},
                  [&](const Row& row) { collections.push_back({row.Int64(0), row.Int64(1)}); }));
  for (const CollectionRows& collection : collections) {
    std::vector<ImageRecord> page;
    do {
      const int64_t next = page.empty() ? 0 : page.back().image + 1;
      page.clear();
      OCULA_RETURN_IF_ERROR(session.Run(
          absl::StrCat(
              "SELECT ", ImageRecord::kColumns,
              " FROM images WHERE generation = $1 AND image >= $2 ORDER BY image LIMIT 1000"),
          {collection.generation, next},
          [&](const Row& row) { page.push_back(ImageRecord::Read(row)); }));
      for (const ImageRecord& image : page)
        OCULA_RETURN_IF_ERROR(AddChecksums(session, collection, image, unreadable));
    } while (!page.empty());
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Migrate(Session& session, const Dialect& dialect, int64_t version,
                     ImageSet& unreadable) {
  for (int64_t next = version + 1; next <= kFormatVersion; ++next) {
    for (const std::string& statement : StatementsFor(next, dialect))
      OCULA_RETURN_IF_ERROR(session.Run(statement));
  }
  return version == 1 ? AddChecksums(session, unreadable) : absl::OkStatus();
}

}  // namespace ocula::server::sql
