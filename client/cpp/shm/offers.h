#pragma once

#include <string>

#include "common/wire/zero_copy.h"
#include "ocula/v1/shm_call.pb.h"

namespace ocula {

// What asks the server at `address` for shared memory. It has no addresses if that is not a plain
// HOST:PORT or unix:PATH. It may look a name up, and so block. Thread-safe.
wire::ZeroCopy<v1::OfferSharedMemoryRequest> OfferRequestFor(const std::string& address);

}  // namespace ocula
