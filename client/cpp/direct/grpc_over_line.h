// The caller's side of gRPC's own protocol, for a unary call whose reply may have chunks.
#pragma once

#include <optional>
#include <string>

#include "client/cpp/direct/http2_line.h"
#include "client/cpp/envelope.h"

namespace ocula {

// Nothing if the server did not begin on the call.
std::optional<Ending> CallOver(Http2Line& line, const std::string& authority, const Outgoing& call);

// Undoes the escapes of a URI, which gRPC also uses for a status's message.
std::string PercentDecode(absl::string_view text);

}  // namespace ocula
