#pragma once

#include "absl/time/time.h"
#include "server/collections/collection_routes.h"

namespace ocula::server {

// ExportCollection. Each call occupies one of the pool's threads, which must outlive the transport.
ServiceRoute ExportRoute(const CollectionSetting& setting, engine::TaskPool& pool,
                         absl::Duration idle_timeout);

}  // namespace ocula::server
