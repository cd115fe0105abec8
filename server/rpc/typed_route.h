#pragma once

#include <memory>
#include <string>
#include <utility>

#include "server/convert/operation.h"
#include "server/rpc/exchange.h"

namespace ocula::server {

// Runs `work`, which ends the call, unless the pool refuses it.
inline void SubmitFor(const std::shared_ptr<AdmittedCall>& call, engine::TaskPool& pool,
                      std::function<void()> work) {
  pool.Submit(call->caller(),
              {std::move(work), [call](const absl::Status& refusal) { call->Finish(refusal); }});
}

// A method that takes one request. `start(call, parcel, delivery)` returns an error, which ends the
// call, or else OK and sees to it that the call ends.
template <typename Start>
ServiceRoute OneRequestRoute(const google::protobuf::MethodDescriptor* method, Exchange& exchange,
                             Start start) {
  const auto shared = std::make_shared<const Start>(std::move(start));
  return {method, [shared, &exchange](const std::shared_ptr<AdmittedCall>& call) {
            ReadRequest(call, [shared, &exchange, call](const wire::Parcel& parcel) {
              exchange.Receive(
                  call, parcel, [shared, call](const absl::StatusOr<Exchange::Request>& request) {
                    absl::Status status =
                        request.ok() ? request->delivery.status() : request.status();
                    if (status.ok()) {
                      status = RefusingIfOutOfMemory(
                          [&] { return (*shared)(call, request->parcel, *request->delivery); });
                    }
                    if (!status.ok()) call->Finish(status);
                  });
            });
          }};
}

// The same for a method of the service, whose `start` gets a ParcelOf<Request>.
template <typename Request, typename Start>
ServiceRoute TypedRoute(const std::string& method, Exchange& exchange, Start start) {
  return OneRequestRoute(
      ServiceMethod(method), exchange,
      [start = std::move(start)](const std::shared_ptr<AdmittedCall>& call,
                                 const wire::Parcel& parcel, const Delivery& delivery) {
        return start(call, wire::ParcelOf<Request>(parcel), delivery);
      });
}

}  // namespace ocula::server
