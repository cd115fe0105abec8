#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "client/cpp/direct/socket.h"
#include "client/cpp/envelope.h"

namespace ocula {

// An HTTP/2 connection in plain text for one request at a time, driven by its caller's thread. The
// kernel copies each body straight from or to the caller's memory. For one thread at a time.
class Http2Line {
 public:
  struct Response {
    Metadata fields;                // The headers, and then the trailers.
    absl::Status broken;            // The connection's error.
    std::optional<uint32_t> reset;  // HTTP/2's code, if the server ended it without answering.
  };

  static std::unique_ptr<Http2Line> Over(Socket socket);
  virtual ~Http2Line() = default;

  // Whether a request can start, given all that the server has said so far. It does not wait.
  virtual bool IsFit() = 0;

  // The request is sent while its response is read.
  virtual void Start(const Metadata& headers, std::vector<wire::Piece> body,
                     absl::Time deadline) = 0;
  // Fills `room` with the response's next bytes. False if the response ends first, well or not.
  virtual bool Read(std::span<std::byte> room) = 0;
  // Passes over any of the body that is left.
  virtual Response Finish() = 0;
};

}  // namespace ocula
