#include "client/cpp/shm/shm_lines.h"

#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <utility>

#include "absl/time/clock.h"
#include "common/doze.h"
#include "common/status.h"
#include "common/wire/handshake.h"
#include "ocula/v1/shm_call.pb.h"

namespace ocula {
namespace {

// The thread that answers a greeting may be pinning another caller's region.
constexpr absl::Duration kLongestWaitToOpen = absl::Milliseconds(100);
constexpr absl::Duration kPauseAfterNoLine = absl::Seconds(1);

// Returns the packet, at the start of `room`.
absl::StatusOr<absl::string_view> Receive(const FileDescriptor& line, std::span<std::byte> room,
                                          absl::Time until) {
  if (!wire::AwaitPacket(line, until)) return absl::DeadlineExceededError("Deadline Exceeded");
  const ssize_t count = recv(line.get(), room.data(), room.size(), 0);
  if (count <= 0) return absl::UnavailableError("the connection was closed");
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
absl::StatusOr<Ending> ReceiveAnswer(const FileDescriptor& line, const Outgoing& call) {
  std::array waits{pollfd{line.get(), POLLIN}};
  Doze(waits, call.deadline - absl::Now());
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

std::optional<Ending> ShmLines::Call(const Outgoing& call, const SharedRegion& region) {
  if (call.request_bytes > wire::kMostPacketBytes || call.deadline <= absl::Now())
    return std::nullopt;
  const std::string packet = PacketFor(call);
  if (packet.size() > wire::kMostPacketBytes) return std::nullopt;
  FileDescriptor line;
  do {
    line = TakeIdle();
  } while (line && !wire::SendPacket(line, packet));
  if (!line) {
    line = Open(region, call.deadline);
    if (!line || !wire::SendPacket(line, packet)) return std::nullopt;
  }
  absl::StatusOr<Ending> ending = ReceiveAnswer(line, call);
  if (!ending.ok()) {
    shutdown(line.get(), SHUT_RDWR);  // A forked child may have the descriptor too.
    return Ending{ending.status()};
  }
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(line));
  return *std::move(ending);
}

FileDescriptor ShmLines::TakeIdle() {
  const std::lock_guard lock(mutex_);
  if (idle_.empty()) return FileDescriptor();
  FileDescriptor line = std::move(idle_.back());
  idle_.pop_back();
  return line;
}

FileDescriptor ShmLines::Open(const SharedRegion& region, absl::Time deadline) {
  const absl::Time now = absl::Now();
  std::unique_lock lock(mutex_);
  if (!region.is_vouched_for() || now < next_try_) return FileDescriptor();
  lock.unlock();
  FileDescriptor line = wire::NewSocket(SOCK_NONBLOCK);
  if (wire::Connect(line, region.socket()) &&
      wire::SendPacket(line, absl::StrCat(wire::kCallsGreeting, region.handle())) &&
      wire::AwaitPacket(line, std::min(deadline, now + kLongestWaitToOpen)) &&
      wire::ReceivePacket(line).text == wire::kAccepted) {
    return line;
  }
  lock.lock();
  next_try_ = now + kPauseAfterNoLine;
  return FileDescriptor();
}

}  // namespace ocula
