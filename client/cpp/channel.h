#pragma once

#include <google/protobuf/message.h>

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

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
  explicit Channel(std::string address);

  const std::string& address() const { return address_; }

  // `method` is a path, such as "/ocula.v1.OculaService/Flow".
  absl::Status Call(const std::string& method, const google::protobuf::Message& request,
                    google::protobuf::Message& response, absl::Duration timeout) const;

  // `method` must outlive the stream.
  std::unique_ptr<MessageStream> Open(const char* method) const;

 private:
  const std::string address_;
  const std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace ocula
