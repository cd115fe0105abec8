#pragma once

#include <memory>

#include "client/cpp/channel.h"
#include "common/status.h"

namespace ocula {

// Calls a unary method of the service. Results view the reply's bytes, so they share it.
template <typename Response>
absl::StatusOr<std::shared_ptr<const Response>> Call(const Channel& channel, const char* method,
                                                     const google::protobuf::Message& request,
                                                     absl::Duration timeout) {
  auto response = std::make_shared<Response>();
  OCULA_RETURN_IF_ERROR(
      channel.Call(absl::StrCat("/ocula.v1.OculaService/", method), request, *response, timeout));
  return response;
}

}  // namespace ocula
