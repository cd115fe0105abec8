// The calls on collections that take images. Their arguments must outlive the transport.
#pragma once

#include <functional>

#include "server/collections/collection_routes.h"
#include "server/collections/searches.h"

namespace ocula::server {

// `pool` has threads that may wait for a device.
ServiceRoute SearchRoute(const CollectionSetting& setting, Searches& searches,
                         engine::TaskPool& pool, std::function<void(const Report&)> record);
ServiceRoute AddPhotosRoute(const CollectionSetting& setting, Searches& searches,
                            engine::TaskPool& pool, std::function<void(const Report&)> record);

}  // namespace ocula::server
