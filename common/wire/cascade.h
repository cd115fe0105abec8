// Cascades to and from their protocol message. Nothing here checks one.
#pragma once

#include <string>

#include "ocula/cascade_options.h"
#include "ocula/v1/cascade.pb.h"

namespace ocula::wire {

CascadeModel ReadCascade(const v1::Cascade& message);
void WriteCascade(const CascadeModel& model, v1::Cascade& message);

// The hash that proto/ocula/v1/cascade.proto defines.
std::string HashOf(const CascadeModel& model);

}  // namespace ocula::wire
