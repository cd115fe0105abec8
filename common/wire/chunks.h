// A reply whose large tensors follow it in chunks, as service.proto describes.
//
// gRPC hands a message over only when all of it has arrived, in buffers that have long left the
// cache. A chunk is copied to its place while the next is on its way, and its buffers are reused.
#pragma once

#include <google/protobuf/io/zero_copy_stream.h>

#include <memory>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "common/wire/zero_copy.h"

namespace ocula::wire {

// The reply, and then any chunks. They refer to the tensors' bytes.
std::vector<Rope> SerializeInChunks(const ZeroCopyMessage& reply);

// The next message, or null after the last. Its buffers must last as long as it does.
using NextMessage = absl::FunctionRef<std::shared_ptr<google::protobuf::io::ZeroCopyInputStream>()>;

// Attaches the tensors that `reply` awaits. INVALID_ARGUMENT if the chunks do not fill them.
absl::Status AttachChunks(const ZeroCopyMessage& reply, NextMessage next);

}  // namespace ocula::wire
