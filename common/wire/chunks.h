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
#include "common/wire/parcel.h"

namespace ocula::wire {

// The reply, and then any chunks. They refer to the tensors' bytes.
std::vector<Rope> SerializeInChunks(const Parcel& reply);

// Fills its argument with the next bytes. False if they are not there.
using Filler = absl::FunctionRef<bool(std::span<std::byte>)>;

// Attaches the tensors that `reply` awaits, which `fill` gives in turn. INVALID_ARGUMENT if it
// fails.
absl::Status AttachChunks(const Parcel& reply, Filler fill);

// Reads a message of `length` bytes so that its data lands at the start of `room`, and returns the
// count, or 0 if it is no such chunk.
size_t ReadChunkInPlace(size_t length, Filler read, std::span<std::byte> room);

// The next message, or null after the last. Its buffers must last as long as it does.
using NextMessage = absl::FunctionRef<std::shared_ptr<google::protobuf::io::ZeroCopyInputStream>()>;

// The same for chunks that have arrived elsewhere. With `in_background`, a second thread copies
// them.
absl::Status AttachChunks(const Parcel& reply, NextMessage next, bool in_background);

}  // namespace ocula::wire
