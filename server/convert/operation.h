// Where the protocol meets the engine. Each operation turns a request into a planner, and the job's
// result into a reply. Everything here is thread-safe.
#pragma once

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/core/job.h"

namespace ocula::server {

struct Conversion {
  // It keeps the request alive, and views its tensors.
  engine::Planner planner;
  std::function<std::unique_ptr<google::protobuf::Message>(const engine::JobResult&)> respond;
};

struct Operation {
  // Its label in metrics.
  std::string name;
  const google::protobuf::MethodDescriptor* method = nullptr;
  // Takes a message of the method's input type. It checks what only the protocol can get wrong
  // (bytes against shapes, enum values); the planner checks the rest.
  std::function<absl::StatusOr<Conversion>(const std::shared_ptr<const google::protobuf::Message>&)>
      convert;
};

const std::vector<Operation>& Operations();

// A method of ocula.v1.OculaService, or null.
const google::protobuf::MethodDescriptor* ServiceMethod(const std::string& name);

// Refuses a message that sets a field from a later protocol: ignoring an option would give a wrong
// answer without a word.
absl::Status CheckFieldsAreKnown(const google::protobuf::Message& message);

}  // namespace ocula::server
