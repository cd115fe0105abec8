// Where the protocol meets the engine. Each operation turns its message into a step, and the
// step's results into a reply. Everything here is thread-safe.
#pragma once

#include <google/protobuf/descriptor.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "engine/pipeline/stage_planner.h"
#include "server/convert/sources.h"

namespace ocula::server {

struct Conversion {
  // These keep the request alive, and view its tensors.
  std::shared_ptr<const engine::Graph> graph;
  std::vector<NamedTensor> inputs;
  std::function<wire::ZeroCopyMessage(const std::vector<NamedTensor>& outputs, const Report&)>
      respond;
  engine::Reductions reductions;
};

// Takes a message of the step's own type. It checks what only the protocol can get wrong (bytes
// against shapes, enum values); planning checks the rest.
using StepReader =
    std::function<absl::StatusOr<engine::Step>(const wire::Message&, const Sources&)>;

// A unary method that runs on a device.
struct Operation {
  std::string name;  // Its label in metrics.
  const google::protobuf::MethodDescriptor* method = nullptr;
  std::function<absl::StatusOr<Conversion>(const wire::ZeroCopyMessage&, const Services&)> convert;
};

// A method of ocula.v1.OculaService, or null.
const google::protobuf::MethodDescriptor* ServiceMethod(const std::string& name);

}  // namespace ocula::server
