#include "client/cpp/shm/connection_pool.h"

#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <utility>

#include "absl/time/clock.h"
#include "common/poll_briefly.h"
#include "common/status.h"
#include "common/wire/handshake.h"
#include "ocula/v1/shm_call.pb.h"

namespace ocula {
namespace {

// The thread that answers a greeting may be pinning another caller's region.
constexpr absl::Duration kLongestWaitToOpen = absl::Milliseconds(100);
constexpr absl::Duration kPauseAfterNoConnection = absl::Seconds(1);

// Returns the packet, at the start of `room`.
absl::StatusOr<absl::string_view> Receive(const FileDescriptor& connection,
                                          std::span<std::byte> room, absl::Time until) {
  if (!wire::AwaitPacket(connection, until))
    return absl::DeadlineExceededError("Deadline Exceeded");
  const ssize_t count = recv(connection.get(), room.data(), room.size(), 0);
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

// An error if the connection is of no more use.
absl::StatusOr<Ending> ReceiveAnswer(const FileDescriptor& connection, const Outgoing& call) {
  std::array waits{pollfd{connection.get(), POLLIN}};
  PollBriefly(waits, call.deadline - absl::Now());
  const WritableBytes room = AllocateBytes(wire::kMostPacketBytes);
  OCULA_ASSIGN_OR_RETURN(const absl::string_view packet,
                         Receive(connection, room.bytes, call.deadline));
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
      OCULA_ASSIGN_OR_RETURN(const absl::string_view part,
                             Receive(connection, rest, call.deadline));
      rest = rest.subspan(part.size());
    }
  }
  return Ending{OrMalformed(wire::ZeroCopyMessage::Parse(*call.reply_prototype, reply))};
}

}  // namespace

std::optional<Ending> ShmConnectionPool::Call(const Outgoing& call, const SharedRegion& region) {
  if (call.request_bytes > wire::kMostPacketBytes || call.deadline <= absl::Now())
    return std::nullopt;
  const std::string packet = PacketFor(call);
  if (packet.size() > wire::kMostPacketBytes) return std::nullopt;
  FileDescriptor connection;
  do {
    connection = TakeIdle();
  } while (connection && !wire::SendPacket(connection, packet));
  if (!connection) {
    connection = Open(region, call.deadline);
    if (!connection || !wire::SendPacket(connection, packet)) return std::nullopt;
  }
  absl::StatusOr<Ending> ending = ReceiveAnswer(connection, call);
  if (!ending.ok()) {
    shutdown(connection.get(), SHUT_RDWR);  // A forked child may have the descriptor too.
    return Ending{ending.status()};
  }
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(connection));
  return *std::move(ending);
}

FileDescriptor ShmConnectionPool::TakeIdle() {
  const std::lock_guard lock(mutex_);
  if (idle_.empty()) return FileDescriptor();
  FileDescriptor connection = std::move(idle_.back());
  idle_.pop_back();
  return connection;
}

FileDescriptor ShmConnectionPool::Open(const SharedRegion& region, absl::Time deadline) {
  const absl::Time now = absl::Now();
  std::unique_lock lock(mutex_);
  if (!region.is_vouched_for() || now < next_try_) return FileDescriptor();
  lock.unlock();
  FileDescriptor connection = wire::NewSocket(SOCK_NONBLOCK);
  if (wire::Connect(connection, region.socket()) &&
      wire::SendPacket(connection, absl::StrCat(wire::kCallsGreeting, region.handle())) &&
      wire::AwaitPacket(connection, std::min(deadline, now + kLongestWaitToOpen)) &&
      wire::ReceivePacket(connection).text == wire::kAccepted) {
    return connection;
  }
  lock.lock();
  next_try_ = now + kPauseAfterNoConnection;
  return FileDescriptor();
}

}  // namespace ocula
