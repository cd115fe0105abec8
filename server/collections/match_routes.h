#pragma once

#include <functional>

#include "engine/schedule/work_pool.h"
#include "server/collections/searches.h"
#include "server/rpc/tensor_io.h"

namespace ocula::server {

// `record` sees each successful reply's report. The others must outlive the transport.
ServiceRoute MatchRoute(Searches& searches, TensorIo& tensor_io,
                        std::function<void(const Report&)> record);

// Each call has one of the pool's threads until it ends.
ServiceRoute MatchPairsRoute(Searches& searches, TensorIo& tensor_io, engine::TaskPool& pool,
                             absl::Duration idle_timeout,
                             std::function<void(const Report&)> record);

}  // namespace ocula::server
