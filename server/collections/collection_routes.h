#pragma once

#include <vector>

#include "engine/core/traits.h"
#include "engine/schedule/work_pool.h"
#include "server/collections/catalog.h"
#include "server/rpc/tensor_io.h"

namespace ocula::server {

// Everything that it refers to must outlive the transport.
struct CollectionSetting {
  Store& store;
  Catalog& catalog;
  TensorIo& tensor_io;
  // Apart, since writers wait for each other and readers need not.
  engine::TaskPool& readers;
  engine::TaskPool& writers;
  engine::Limits limits;
};

// The calls that make, read and change collections.
std::vector<ServiceRoute> CollectionRoutes(const CollectionSetting& setting);

}  // namespace ocula::server
