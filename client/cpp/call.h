#pragma once

#include "client/cpp/resends.h"
#include "common/status.h"

namespace ocula {

// Calls a unary method of the service.
template <typename Response>
absl::StatusOr<wire::ZeroCopy<Response>> Call(const Channel& channel, const char* method,
                                              const wire::ZeroCopyMessage& request,
                                              absl::Duration timeout) {
  OCULA_ASSIGN_OR_RETURN(wire::ZeroCopyMessage reply,
                         CallByHashes(channel, absl::StrCat("/ocula.v1.OculaService/", method),
                                      request, Response::default_instance(), timeout));
  return wire::ZeroCopy<Response>(std::move(reply));
}

// A stream's next message, which is empty once the call has ended well.
template <typename Response>
absl::StatusOr<wire::ZeroCopy<Response>> Read(MessageStream& stream) {
  OCULA_ASSIGN_OR_RETURN(wire::ZeroCopyMessage reply, stream.Read(Response::default_instance()));
  return wire::ZeroCopy<Response>(std::move(reply));
}

}  // namespace ocula
