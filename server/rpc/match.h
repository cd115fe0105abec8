#pragma once

#include <functional>

#include "engine/schedule/work_pool.h"
#include "server/rpc/exchange.h"
#include "server/search/searches.h"

namespace ocula::server {

// `record` sees each successful reply's report. The others must outlive the transport.
ServiceRoute MatchRoute(Searches& searches, Exchange& exchange,
                        std::function<void(const Report&)> record);

// Each call has one of the pool's threads until it ends.
ServiceRoute MatchPairsRoute(Searches& searches, Exchange& exchange, engine::TaskPool& pool,
                             absl::Duration idle_timeout,
                             std::function<void(const Report&)> record);

}  // namespace ocula::server
