#include "client/cpp/direct/grpc_over_line.h"

#include <netinet/in.h>
#include <nghttp2/nghttp2.h>

#include <array>
#include <cstring>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/time/clock.h"
#include "common/status.h"
#include "common/wire/chunks.h"

namespace ocula {
namespace {

// Before each message: whether it is compressed, and its length, big-endian.
using Prefix = std::array<std::byte, 5>;

wire::Piece PrefixFor(size_t message_bytes) {
  const auto prefix = std::make_shared<Prefix>();
  const uint32_t length = htonl(message_bytes);
  std::memcpy(&(*prefix)[1], &length, sizeof length);
  return {*prefix, prefix};
}

Metadata HeadersFor(const Outgoing& call, const std::string& authority) {
  Metadata headers = {{":method", "POST"},    {":scheme", "http"},
                      {":path", call.method}, {":authority", authority},
                      {"te", "trailers"},     {"content-type", "application/grpc"}};
  // A timeout may have eight digits.
  const absl::Duration left = std::max(call.deadline - absl::Now(), absl::ZeroDuration());
  if (left < absl::Hours(24)) {
    headers.emplace_back("grpc-timeout", absl::StrCat(absl::ToInt64Milliseconds(left) + 1, "m"));
  } else if (left < absl::Hours(24 * 365)) {
    headers.emplace_back("grpc-timeout", absl::StrCat(absl::ToInt64Seconds(left) + 1, "S"));
  }
  headers.insert(headers.end(), call.metadata.begin(), call.metadata.end());
  return headers;
}

// Reads one response's messages.
class ReplyReader {
 public:
  explicit ReplyReader(Http2Line& line) : line_(line) {}

  absl::StatusOr<wire::Parcel> ReadAll(const wire::Message& prototype) {
    const std::optional<size_t> length = ReadLength();
    if (!length) return Malformed("it is missing");
    const WritableBytes head = AllocateBytes(static_cast<int64_t>(*length));
    if (!Read(head.bytes)) return Malformed("it is cut short");
    const absl::string_view text(reinterpret_cast<const char*>(head.bytes.data()), *length);
    OCULA_ASSIGN_OR_RETURN(wire::Parcel reply, OrMalformed(wire::Parcel::Parse(prototype, text)));
    const absl::Status attached =
        wire::AttachChunks(reply, [this](std::span<std::byte> room) { return Fill(room); });
    if (!attached.ok()) return Malformed(attached.message());
    if (std::array<std::byte, 1> more{}; Read(more)) return Malformed("it has chunks to spare");
    return reply;
  }

 private:
  bool Read(std::span<std::byte> room) { return line_.Read(room); }

  std::optional<size_t> ReadLength() {
    Prefix prefix{};
    if (!Read(prefix) || prefix[0] != std::byte{0}) return std::nullopt;
    uint32_t length = 0;
    std::memcpy(&length, &prefix[1], sizeof length);
    length = ntohl(length);
    return std::in_range<int32_t>(length) ? std::optional(length) : std::nullopt;
  }

  bool Fill(std::span<std::byte> room) {
    const auto read = [this](std::span<std::byte> part) { return Read(part); };
    while (!room.empty()) {
      const size_t count = wire::ReadChunkInPlace(ReadLength().value_or(0), read, room);
      if (count == 0) return false;
      room = room.subspan(count);
    }
    return true;
  }

  Http2Line& line_;
};

// These two are gRPC's rules for a call that ends without a status of its own, as in a proxy.
absl::StatusCode CodeOfReset(uint32_t reset, absl::Time deadline) {
  using enum absl::StatusCode;
  if (reset == NGHTTP2_CANCEL) return absl::Now() >= deadline ? kDeadlineExceeded : kCancelled;
  if (reset == NGHTTP2_ENHANCE_YOUR_CALM) return kResourceExhausted;
  return reset == NGHTTP2_INADEQUATE_SECURITY ? kPermissionDenied : kInternal;
}

absl::StatusCode CodeOfHttp(absl::string_view status) {
  using enum absl::StatusCode;
  if (status == "400") return kInternal;
  if (status == "401") return kUnauthenticated;
  if (status == "403") return kPermissionDenied;
  if (status == "404") return kUnimplemented;
  const bool is_busy = status == "429" || status == "502" || status == "503" || status == "504";
  return is_busy ? kUnavailable : kUnknown;
}

absl::Status StatusOf(const Http2Line::Response& response, absl::Time deadline) {
  const auto& [fields, broken, reset] = response;
  OCULA_RETURN_IF_ERROR(broken);
  if (reset) {
    return {CodeOfReset(*reset, deadline),
            absl::StrCat("Received RST_STREAM with error code ", *reset)};
  }
  if (int code = 0; absl::SimpleAtoi(Lookup(fields, "grpc-status"), &code))
    return {static_cast<absl::StatusCode>(code), PercentDecode(Lookup(fields, "grpc-message"))};
  const absl::string_view status = Lookup(fields, ":status");
  return {CodeOfHttp(status),
          absl::StrCat("the answer has HTTP status ", status, ", and no other")};
}

}  // namespace

std::optional<Ending> CallOver(Http2Line& line, const std::string& authority,
                               const Outgoing& call) {
  std::vector body{PrefixFor(call.request_bytes)};
  body.insert(body.end(), call.request.begin(), call.request.end());
  line.Start(HeadersFor(call, authority), std::move(body), call.deadline);
  absl::StatusOr<wire::Parcel> reply = ReplyReader(line).ReadAll(*call.reply_prototype);
  Http2Line::Response response = line.Finish();
  if (response.reset == NGHTTP2_REFUSED_STREAM) return std::nullopt;
  if (absl::Status status = StatusOf(response, call.deadline); !status.ok()) reply = status;
  return Ending{std::move(reply), std::move(response.fields)};
}

std::string PercentDecode(absl::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const bool is_escape = text.size() >= 3 && text[0] == '%' && absl::ascii_isxdigit(text[1]) &&
                           absl::ascii_isxdigit(text[2]);
    plain += is_escape ? absl::HexStringToBytes(text.substr(1, 2))[0] : text[0];
    text.remove_prefix(is_escape ? 3 : 1);
  }
  return plain;
}

}  // namespace ocula
