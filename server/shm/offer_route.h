#pragma once

#include <future>
#include <string>
#include <vector>

#include "server/rpc/call.h"
#include "server/shm/regions.h"

namespace ocula::server {

// Whether a caller that dialled one of `dialled` can have reached only what listens at `bound`, on
// this host and with no proxy between. Both hold numeric addresses or unix:PATH. Thread-safe.
bool IsDirect(const std::vector<std::string>& dialled, const std::vector<std::string>& bound);

// OfferSharedMemory. `regions` must outlive the transport.
ServiceRoute OfferRoute(Regions& regions, std::shared_future<std::vector<std::string>> bound);

}  // namespace ocula::server
