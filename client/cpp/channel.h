#pragma once

#include <google/protobuf/message.h>

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "ocula/client.h"

namespace grpc {
class Channel;
}

namespace ocula {

// A call in both directions. One thread may write while another reads. Destroying it cancels it.
class MessageStream {
 public:
  virtual ~MessageStream() = default;

  // False if the call has ended.
  virtual bool Write(const google::protobuf::Message& message) = 0;
  virtual void CloseWriting() = 0;
  // False once the call has ended well.
  virtual absl::StatusOr<bool> Read(google::protobuf::Message& message) = 0;
  // Thread-safe.
  virtual void Cancel() = 0;
};

// A connection to one server: the only part of the client that includes gRPC. Thread-safe.
class Channel {
 public:
  // If the options cannot be used, every call says why.
  explicit Channel(const ClientOptions& options);

  const std::string& address() const { return options_.address; }

  // These share the connection.
  Channel WithLogId(std::string log_id) const;
  Channel WithoutRetries() const;

  // `method` is a path, such as "/ocula.v1.OculaService/Flow". `timeout` includes the retries.
  absl::Status Call(const std::string& method, const google::protobuf::Message& request,
                    google::protobuf::Message& response, absl::Duration timeout) const;

  // Starts a call with its first request, which may be its only one. `method` must outlive it.
  enum class Requests : uint8_t { kOne, kMany };
  std::unique_ptr<MessageStream> Open(const char* method, const google::protobuf::Message& first,
                                      Requests requests) const;

 private:
  absl::Status CheckUsable() const;

  ClientOptions options_;
  absl::StatusOr<std::shared_ptr<grpc::Channel>> channel_;
};

}  // namespace ocula
