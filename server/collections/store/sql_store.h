#pragma once

#include <functional>
#include <memory>

#include "absl/time/clock.h"
#include "server/collections/store/sql.h"
#include "server/collections/store/store.h"

namespace ocula::server {

// Keeps collections in the driver's database. It touches nothing until it is used.
std::unique_ptr<Store> NewSqlStore(sql::Driver driver, std::function<absl::Time()> now = absl::Now);

}  // namespace ocula::server
