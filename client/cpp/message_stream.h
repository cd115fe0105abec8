#pragma once

#include "absl/status/statusor.h"
#include "common/wire/zero_copy.h"

namespace ocula {

// A call in both directions. One thread may write while another reads. Destroying it cancels it.
class MessageStream {
 public:
  virtual ~MessageStream() = default;

  // False if the call has ended.
  virtual bool Write(const wire::ZeroCopyMessage& message) = 0;
  virtual void CloseWriting() = 0;
  // Empty once the call has ended well.
  virtual absl::StatusOr<wire::ZeroCopyMessage> Read(const wire::Message& prototype) = 0;
  // Thread-safe.
  virtual void Cancel() = 0;
  // For the reader: whether what the stream accumulates started again with the latest reply.
  virtual bool has_restarted() const { return false; }
};

}  // namespace ocula
