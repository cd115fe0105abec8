#pragma once

#include <google/protobuf/message.h>

#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/time/time.h"

namespace grpc {
class Channel;
}

namespace ocula {

// A connection to one server: the only part of the client that includes gRPC. Thread-safe.
class Channel {
 public:
  explicit Channel(std::string address);

  const std::string& address() const { return address_; }

  // `method` is a path, such as "/ocula.v1.OculaService/Flow".
  absl::Status Call(const std::string& method, const google::protobuf::Message& request,
                    google::protobuf::Message& response, absl::Duration timeout) const;

 private:
  const std::string address_;
  const std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace ocula
