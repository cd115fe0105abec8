#pragma once

#include <memory>

#include "server/collections/store/database.h"
#include "server/collections/store/store.h"

namespace ocula::server {

// The collection as the transaction sees it.
std::unique_ptr<Snapshot> NewSqlSnapshot(Database::Transaction transaction,
                                         StoredCollection collection);

}  // namespace ocula::server
