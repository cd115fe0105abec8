// The databases that can keep collections. A driver touches nothing until it connects.
#pragma once

#include <filesystem>
#include <string>

#include "server/collections/store/sql.h"

namespace ocula::server {

// One file in `folder`.
sql::Driver SqliteDriver(const std::filesystem::path& folder, const sql::Announce& announce);

// The schema "ocula" of the database at `url`, which is a URL or keywords as libpq reads them. No
// error shows its password.
sql::Driver PostgresDriver(const std::string& url, const sql::Announce& announce);

}  // namespace ocula::server
