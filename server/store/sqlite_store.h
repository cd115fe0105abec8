#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "absl/time/clock.h"
#include "server/store/store.h"

namespace ocula::server {

// Keeps collections in one file in `folder`. It touches nothing until it is used.
std::unique_ptr<Store> NewSqliteStore(std::filesystem::path folder,
                                      std::function<absl::Time()> now = absl::Now);

}  // namespace ocula::server
