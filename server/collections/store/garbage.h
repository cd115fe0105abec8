// Deleting in two steps. A write takes a collection or an image out of sight, which changes only a
// few pages, and so works on a full or damaged disk. Purging then frees the rest, as far as it can.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "server/collections/store/database.h"

namespace ocula::server {

// `condition` chooses among the collections, with those parameters.
absl::Status DiscardCollections(sql::Session& session, absl::string_view condition,
                                sql::Parameters parameters);
// For one that is no longer in the table of images.
absl::Status DiscardRowsOf(sql::Session& session, int64_t generation, int image);

// What is too damaged to free is left where nothing reads it.
absl::Status Purge(Database& database);
// Gives free space back to the system: some, or if the disk has been full, all.
absl::Status Shrink(Database& database);

}  // namespace ocula::server
