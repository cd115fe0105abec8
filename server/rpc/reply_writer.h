// Methods whose replies are a stream that blocking code makes.
#pragma once

#include <future>
#include <memory>
#include <string>

#include "common/status.h"
#include "engine/schedule/work_pool.h"
#include "server/rpc/idle_watch.h"
#include "server/rpc/typed_route.h"

namespace ocula::server {

// Sends each reply while the next is being made. For one thread, which it blocks.
class ReplyWriter {
 public:
  ReplyWriter(Call& call, absl::Duration idle_timeout)
      : call_(call), idle_timeout_(absl::ToChronoNanoseconds(idle_timeout)) {}

  absl::Status Write(const wire::ZeroCopyMessage& message) {
    OCULA_RETURN_IF_ERROR(Flush());
    const auto promise = std::make_shared<std::promise<bool>>();
    written_ = promise->get_future();
    call_.Write(message, [promise](bool ok) { promise->set_value(ok); });
    return absl::OkStatus();
  }

  absl::Status Flush() {
    if (!written_.valid()) return absl::OkStatus();
    // A status cannot pass a reply that the caller will not read.
    if (written_.wait_for(idle_timeout_) == std::future_status::timeout)
      call_.Cancel(IdleForTooLong());
    return written_.get() ? absl::OkStatus() : absl::CancelledError();
  }

 private:
  Call& call_;
  const std::chrono::nanoseconds idle_timeout_;
  std::future<bool> written_;
};

// `stream(call, request, writer)` runs on one of the pool's threads, and returns the call's status.
template <typename Request, typename Stream>
ServiceRoute BlockingStreamRoute(const std::string& method, TensorIo& tensor_io,
                                 engine::TaskPool& pool, absl::Duration idle_timeout,
                                 const Stream& stream) {
  const auto start = [&pool, idle_timeout, stream](const std::shared_ptr<AdmittedCall>& call,
                                                   const auto& request, const Delivery&) {
    SubmitFor(call, pool, [idle_timeout, stream, call, request] {
      ReplyWriter writer(*call, idle_timeout);
      absl::Status status = RefusingIfOutOfMemory([&] { return stream(call, request, writer); });
      status.Update(writer.Flush());
      call->Finish(status);
    });
    return absl::OkStatus();
  };
  return TypedRoute<Request>(method, tensor_io, start);
}

}  // namespace ocula::server
