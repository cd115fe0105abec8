// What surrounds a call's messages, whichever way they travel.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "common/wire/zero_copy.h"
#include "ocula/client.h"

namespace ocula {

using Metadata = std::vector<std::pair<std::string, std::string>>;

// Empty if there is none.
absl::string_view Lookup(const Metadata& metadata, absl::string_view key);

// The token and the log id.
Metadata IdentityOf(const ClientOptions& options, const std::string& client_id);

// An error if no server could read it.
absl::StatusOr<wire::Rope> Serialize(const wire::ZeroCopyMessage& request);

// One attempt at a unary call.
struct Outgoing {
  std::string method;
  Metadata metadata;
  std::vector<wire::Piece> request;
  size_t request_bytes = 0;
  const wire::Message* reply_prototype = nullptr;
  absl::Time deadline;
};

// How it ended.
struct Ending {
  absl::StatusOr<wire::ZeroCopyMessage> reply;
  Metadata trailers;
};

// A call's status as its caller gets it: with the reason, the log id, or advice.
absl::Status Explain(const absl::Status& status, const Metadata& trailers,
                     const ClientOptions& options);

absl::Status Malformed(absl::string_view how);
// Blames the server for a reply that could not be parsed.
absl::StatusOr<wire::ZeroCopyMessage> OrMalformed(absl::StatusOr<wire::ZeroCopyMessage> parsed);

}  // namespace ocula
