// Cached tensors and cascades are named by their hashes, and sent only to a server that lacks
// them, by the rules of Tensor.hash in proto/ocula/v1/tensor.proto. Everything here is thread-safe.
#pragma once

#include "client/cpp/channel.h"

namespace ocula {

// Whether this call should send what has this hash, unasked.
bool TakeResend(absl::string_view hash);
// Notes it if `status` is a server's answer that it lacks this hash.
void NoteIfMissed(absl::string_view hash, const absl::Status& status);

// As Channel::Call(), but tensors that have a hash first go as that alone.
absl::StatusOr<wire::ZeroCopyMessage> CallByHashes(const Channel& channel,
                                                   const std::string& method,
                                                   const wire::ZeroCopyMessage& request,
                                                   const wire::Message& reply_prototype,
                                                   absl::Duration timeout);

}  // namespace ocula
