#pragma once

#include <memory>
#include <string>
#include <utility>

#include "server/convert/operation.h"
#include "server/rpc/call.h"

namespace ocula::server {

// A method of the service that takes one `Request`. `start(call, request)` returns an error, which
// ends the call, or else OK and sees to it that the call ends.
template <typename Request, typename Start>
Route TypedRoute(const std::string& method, Start start) {
  const auto shared = std::make_shared<const Start>(std::move(start));
  return {ServiceMethod(method), [shared](const std::shared_ptr<Call>& call) {
            ReadRequest(call, [shared, call](const std::shared_ptr<const Message>& request) {
              absl::Status status = CheckFieldsAreKnown(*request);
              if (status.ok())
                status = (*shared)(call, std::static_pointer_cast<const Request>(request));
              if (!status.ok()) call->Finish(status);
            });
          }};
}

}  // namespace ocula::server
