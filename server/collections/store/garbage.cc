#include "server/collections/store/garbage.h"

#include <algorithm>
#include <limits>
#include <optional>

#include "common/status.h"

namespace ocula::server {
namespace {

using sql::Row;
using sql::Session;

// As `last_image`, which no image has, it stands for the whole collection.
constexpr int64_t kEveryImage = std::numeric_limits<int>::max();
// Other writers wait for a step.
constexpr int64_t kMostRows = 1024;
constexpr int64_t kMostPages = 16384;

struct Garbage {
  int64_t generation = 0;
  int64_t first_image = 0;
  int64_t last_image = 0;
};

struct Table {
  const char* name;
  // With the generation, these two order its rows.
  const char* major;
  const char* minor;
};

// Deletes up to `most` of the garbage's rows, and returns whether there may be more.
absl::StatusOr<bool> DeleteSome(Session& session, const Table& table, const Garbage& garbage,
                                int64_t most) {
  const std::string rows = absl::StrCat(" FROM ", table.name, " WHERE generation = $1 AND ",
                                        table.major, " BETWEEN $2 AND $3");
  const std::string order = absl::StrCat(table.major, ", ", table.minor);
  int64_t major = garbage.last_image, minor = std::numeric_limits<int64_t>::max();
  bool is_cut_short = false;
  OCULA_RETURN_IF_ERROR(session.Run(
      absl::StrCat("SELECT ", order, rows, " ORDER BY 1, 2 LIMIT 1 OFFSET $4"),
      {garbage.generation, garbage.first_image, garbage.last_image, most - 1}, [&](const Row& row) {
        major = row.Int64(0);
        minor = row.Int64(1);
        is_cut_short = true;
      }));
  OCULA_RETURN_IF_ERROR(session.Run(absl::StrCat("DELETE", rows, " AND (", order, ") <= ($3, $4)"),
                                    {garbage.generation, garbage.first_image, major, minor}));
  return is_cut_short;
}

absl::Status Forget(Session& session, const Garbage& garbage) {
  return session.Run("DELETE FROM garbage WHERE generation = $1 AND last_image = $2",
                     {garbage.generation, garbage.last_image});
}

absl::Status PurgeSome(Session& session, const Garbage& garbage, int64_t most) {
  for (const Table& table : {Table{"images", "image", "image"},
                             {"removals", "ordinal", "ordinal"},
                             {"parts", "image", "end_row"},
                             {"keypoints", "image", "end_row"}}) {
    if (garbage.last_image != kEveryImage && table.minor != std::string_view("end_row")) continue;
    OCULA_ASSIGN_OR_RETURN(const bool has_more, DeleteSome(session, table, garbage, most));
    if (has_more) return absl::OkStatus();
  }
  return Forget(session, garbage);
}

// Leaves the first image that has parts as it is, or failing that, all of the garbage.
absl::Status PassOverDamage(Database& database, const Garbage& garbage) {
  const auto skip = [&](Session& session) {
    std::optional<int64_t> first;
    OCULA_RETURN_IF_ERROR(session.Run(
        "SELECT image FROM parts WHERE generation = $1 AND image >= $2 ORDER BY image LIMIT 1",
        {garbage.generation, garbage.first_image}, [&](const Row& row) { first = row.Int64(0); }));
    if (!first || *first >= garbage.last_image) return Forget(session, garbage);
    return session.Run(
        "UPDATE garbage SET first_image = $1 WHERE generation = $2 AND last_image = $3",
        {*first + 1, garbage.generation, garbage.last_image});
  };
  absl::Status skipped = database.Free({""}, skip);
  if (!absl::IsDataLoss(skipped)) return skipped;
  return database.Free({""}, [&](Session& session) { return Forget(session, garbage); });
}

}  // namespace

absl::Status DiscardCollections(Session& session, absl::string_view condition,
                                sql::Parameters parameters) {
  OCULA_RETURN_IF_ERROR(
      session.Run(absl::StrCat("INSERT INTO garbage SELECT generation, 0, ", kEveryImage,
                               " FROM collections WHERE ", condition, " ON CONFLICT DO NOTHING"),
                  parameters));
  return session.Run(absl::StrCat("DELETE FROM collections WHERE ", condition), parameters);
}

absl::Status DiscardRowsOf(Session& session, int64_t generation, int image) {
  return session.Run("INSERT INTO garbage VALUES ($1, $2, $2)", {generation, image});
}

absl::Status Purge(Database& database) {
  for (int64_t most = kMostRows;;) {
    std::optional<Garbage> next;
    // No collection has this name, so only those who purge take turns.
    absl::Status purged = database.Free({""}, [&](Session& session) {
      next.reset();
      OCULA_RETURN_IF_ERROR(
          session.Run("SELECT generation, first_image, last_image FROM garbage LIMIT 1", {},
                      [&](const Row& row) { next = {row.Int64(0), row.Int64(1), row.Int64(2)}; }));
      return next ? PurgeSome(session, *next, most) : absl::OkStatus();
    });
    if (!next) return purged;
    if (purged.ok()) {
      most = std::min(2 * most, kMostRows);
    } else if (most > 1 && (absl::IsResourceExhausted(purged) || absl::IsDataLoss(purged))) {
      most = std::max<int64_t>(most / 4, 1);
    } else {
      OCULA_RETURN_IF_ERROR(absl::IsDataLoss(purged) ? PassOverDamage(database, *next) : purged);
    }
  }
}

absl::Status Shrink(Database& database) {
  for (int64_t most = kMostPages;;) {
    bool has_more = false;
    absl::Status shrunk = database.Free({}, [&](Session& session) {
      OCULA_ASSIGN_OR_RETURN(has_more, session.Shrink(most));
      return absl::OkStatus();
    });
    if (absl::IsResourceExhausted(shrunk) && most > 1) {
      most /= 4;
    } else if (!shrunk.ok() || !has_more || !database.was_full()) {
      return shrunk;
    }
  }
}

}  // namespace ocula::server
