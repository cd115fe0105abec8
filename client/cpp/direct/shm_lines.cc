#include "client/cpp/direct/shm_lines.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/time/clock.h"
#include "common/status.h"
#include "common/wire/handshake.h"
#include "ocula/v1/shm_call.pb.h"

namespace ocula {
namespace {

// The thread that answers a greeting may be pinning another caller's region.
constexpr absl::Duration kLongestWaitToOpen = absl::Milliseconds(100);
constexpr absl::Duration kPauseAfterRefusal = absl::Seconds(1);

absl::Status Send(const Socket& line, const std::string& packet, absl::Time until) {
  std::array parts{PartOf(packet.data(), packet.size())};
  return line.Send(parts, until);
}

// Returns the packet, at the start of `room`.
absl::StatusOr<absl::string_view> Receive(const Socket& line, std::span<std::byte> room,
                                          absl::Time until) {
  std::array parts{PartOf(room.data(), room.size())};
  OCULA_ASSIGN_OR_RETURN(const size_t count, line.Receive(parts, until));
  return absl::string_view(reinterpret_cast<const char*>(room.data()), count);
}

std::string PacketFor(const Outgoing& call) {
  v1::ShmCall message;
  message.set_method(call.method);
  for (const auto& [key, value] : call.metadata) (*message.mutable_metadata())[key] = value;
  if (call.deadline != absl::InfiniteFuture()) {
    const timespec left = absl::ToTimespec(call.deadline - absl::Now());
    message.mutable_timeout()->set_seconds(left.tv_sec);
    message.mutable_timeout()->set_nanos(static_cast<int32_t>(left.tv_nsec));
  }
  for (const auto& [bytes, owner] : call.request)
    message.mutable_request()->append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return message.SerializeAsString();
}

// An error if the line is of no more use.
absl::StatusOr<Ending> ReceiveAnswer(const Socket& line, const Outgoing& call) {
  line.AwaitSoon(call.deadline);
  const WritableBytes room = AllocateBytes(wire::kMostPacketBytes);
  OCULA_ASSIGN_OR_RETURN(const absl::string_view packet, Receive(line, room.bytes, call.deadline));
  v1::ShmAnswer answer;
  if (!answer.ParseFromArray(packet.data(), static_cast<int>(packet.size())) ||
      answer.following_bytes() < 0 || !std::in_range<int32_t>(answer.following_bytes())) {
    return Malformed("it is not an answer");
  }
  if (answer.code() != 0) {
    Ending ending{absl::Status(static_cast<absl::StatusCode>(answer.code()), answer.message())};
    for (const auto& trailer : answer.trailers())
      ending.trailers.emplace_back(trailer.first, trailer.second);
    return ending;
  }
  std::string& reply = *answer.mutable_reply();
  if (answer.following_bytes() > 0) {
    reply.resize(answer.following_bytes());
    for (std::span rest = std::as_writable_bytes(std::span(reply)); !rest.empty();) {
      OCULA_ASSIGN_OR_RETURN(const absl::string_view part, Receive(line, rest, call.deadline));
      rest = rest.subspan(part.size());
    }
  }
  return Ending{OrMalformed(wire::Parcel::Parse(*call.reply_prototype, reply))};
}

}  // namespace

void ShmLines::Learn(const std::string& handle) {
  const std::lock_guard lock(mutex_);
  handle_ = handle;
}

std::optional<Ending> ShmLines::Call(const Outgoing& call) {
  if (call.request_bytes > wire::kMostPacketBytes || call.deadline <= absl::Now())
    return std::nullopt;
  const std::string packet = PacketFor(call);
  if (packet.size() > wire::kMostPacketBytes) return std::nullopt;
  std::optional<Socket> line;
  do {
    line = TakeIdle();
  } while (line && !Send(*line, packet, call.deadline).ok());
  if (!line) {
    line = Open(call.deadline);
    if (!line || !Send(*line, packet, call.deadline).ok()) return std::nullopt;
  }
  absl::StatusOr<Ending> ending = ReceiveAnswer(*line, call);
  if (!ending.ok()) return Ending{ending.status()};
  const std::lock_guard lock(mutex_);
  idle_.push_back(*std::move(line));
  return *std::move(ending);
}

std::optional<Socket> ShmLines::TakeIdle() {
  const std::lock_guard lock(mutex_);
  if (idle_.empty()) return std::nullopt;
  Socket line = std::move(idle_.back());
  idle_.pop_back();
  return line;
}

std::optional<Socket> ShmLines::Open(absl::Time deadline) {
  const absl::Time now = absl::Now(), until = std::min(deadline, now + kLongestWaitToOpen);
  std::unique_lock lock(mutex_);
  if (handle_.empty() || now < next_try_) return std::nullopt;
  const std::string greeting = absl::StrCat(wire::kCallsGreeting, handle_);
  lock.unlock();
  const std::optional<Peer> peer = Peer::Parse("unix:" + socket_path_);
  if (!peer) return std::nullopt;
  absl::StatusOr<Socket> line = Socket::Connect(*peer, SOCK_SEQPACKET, until);
  std::array<std::byte, 16> verdict{};
  if (line.ok() && Send(*line, greeting, until).ok() &&
      Receive(*line, verdict, until).value_or("") == wire::kAccepted) {
    return *std::move(line);
  }
  lock.lock();
  next_try_ = now + kPauseAfterRefusal;
  return std::nullopt;
}

}  // namespace ocula
