#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "client/cpp/envelope.h"
#include "client/cpp/message_stream.h"
#include "common/wire/zero_copy.h"
#include "ocula/client.h"

namespace ocula {

namespace v1 {
class OfferSharedMemoryResponse;
}

class Replicas;
class SharedMemory;
class SharedRegion;
class ShmConnectionPool;
struct Leg;

// Calls to a server or its replicas, in terms of messages and not of gRPC. Thread-safe.
class Channel {
 public:
  // If the options cannot be used, every call says why.
  explicit Channel(const ClientOptions& options);

  const std::string& address() const { return options_.address; }

  // These share the connection.
  Channel WithLogId(std::string log_id) const;
  Channel WithoutRetries() const;

  // As Client::Allocate().
  absl::StatusOr<WritableBytes> Allocate(int64_t bytes) const;

  // `method` is a path, such as "/ocula.v1.OculaService/Flow". `timeout` includes the retries.
  absl::StatusOr<wire::ZeroCopyMessage> Call(const std::string& method,
                                             const wire::ZeroCopyMessage& request,
                                             const wire::Message& reply_prototype,
                                             absl::Duration timeout) const;

  // Starts a call with its first request, which may be its only one. If not, each later one is a
  // frame, which must get one reply, and the stream resumes by itself. `method` must outlive it.
  // Only with kRestartableFrames does it resume if that loses what it has accumulated.
  enum class Requests : uint8_t { kOne, kFrames, kRestartableFrames };
  std::unique_ptr<MessageStream> Open(const char* method, const wire::ZeroCopyMessage& first,
                                      Requests requests) const;

 private:
  struct Attempt;

  absl::Status CheckUsable() const;
  absl::StatusOr<v1::OfferSharedMemoryResponse> AskForOffer(absl::Time until) const;
  absl::StatusOr<wire::ZeroCopyMessage> SendShared(Attempt& attempt,
                                                   const wire::ZeroCopyMessage& request) const;
  // `region` is one that the request names, if any.
  absl::StatusOr<wire::ZeroCopyMessage> Send(Attempt& attempt, const wire::ZeroCopyMessage& request,
                                             SharedRegion* region) const;
  Ending SendByGrpc(Outgoing call, bool& was_connected) const;
  Leg OpenLeg(const char* method, const wire::ZeroCopyMessage& first, Requests requests,
              bool shares_memory) const;

  ClientOptions options_;
  std::string id_;  // So that the server takes all its connections for one caller.
  absl::StatusOr<std::shared_ptr<Replicas>> replicas_;
  // Each of these is null if the options rule it out.
  std::shared_ptr<SharedMemory> shared_memory_;
  std::shared_ptr<ShmConnectionPool> shm_connections_;
};

}  // namespace ocula
