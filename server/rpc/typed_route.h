#pragma once

#include <memory>
#include <string>
#include <utility>

#include "server/convert/operation.h"
#include "server/rpc/tensor_io.h"

namespace ocula::server {

// Runs `work`, which ends the call, unless the pool refuses it.
inline void SubmitFor(const std::shared_ptr<AdmittedCall>& call, engine::TaskPool& pool,
                      std::function<void()> work) {
  pool.Submit(call->caller(),
              {std::move(work), [call](const absl::Status& refusal) { call->Finish(refusal); }});
}

// A method that takes one request. `start(call, payload, delivery)` returns an error, which ends
// the call, or else OK and sees to it that the call ends.
template <typename Start>
ServiceRoute OneRequestRoute(const google::protobuf::MethodDescriptor* method, TensorIo& tensor_io,
                             Start start) {
  const auto shared = std::make_shared<const Start>(std::move(start));
  return {method, [shared, &tensor_io](const std::shared_ptr<AdmittedCall>& call) {
            ReadRequest(call, [shared, &tensor_io, call](const wire::ZeroCopyMessage& payload) {
              tensor_io.Receive(
                  call, payload, [shared, call](const absl::StatusOr<TensorIo::Request>& request) {
                    absl::Status status =
                        request.ok() ? request->delivery.status() : request.status();
                    if (status.ok()) {
                      status = RefusingIfOutOfMemory(
                          [&] { return (*shared)(call, request->payload, *request->delivery); });
                    }
                    if (!status.ok()) call->Finish(status);
                  });
            });
          }};
}

// The same for a method of the service, whose `start` gets a ZeroCopy<Request>.
template <typename Request, typename Start>
ServiceRoute TypedRoute(const std::string& method, TensorIo& tensor_io, Start start) {
  return OneRequestRoute(
      ServiceMethod(method), tensor_io,
      [start = std::move(start)](const std::shared_ptr<AdmittedCall>& call,
                                 const wire::ZeroCopyMessage& payload, const Delivery& delivery) {
        return start(call, wire::ZeroCopy<Request>(payload), delivery);
      });
}

}  // namespace ocula::server
