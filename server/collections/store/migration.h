#pragma once

#include <cstdint>
#include <set>
#include <utility>

#include "server/collections/store/schema.h"
#include "server/collections/store/sql.h"

namespace ocula::server::sql {

// Images, by generation and index.
using ImageSet = std::set<std::pair<int64_t, int64_t>>;

// Brings the tables from `version`, or from none at 0, to this version's format. The caller records
// that in the same transaction, so a crash leaves the old format or the new one, whole.
//
// Damage may spoil the transaction. An image that cannot be read is then added to `unreadable`, and
// another try passes over it, so that it alone is DATA_LOSS.
absl::Status Migrate(Session& session, const Dialect& dialect, int64_t version,
                     ImageSet& unreadable);

}  // namespace ocula::server::sql
