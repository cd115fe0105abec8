#include "server/shm/listener.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/status.h"
#include "common/wire/handshake.h"

namespace ocula::server {
namespace {

using Clock = std::chrono::steady_clock;

// Callers that connect and say nothing cannot use up the process's descriptors.
constexpr int kMostSilent = 64;
constexpr std::chrono::seconds kTimeToSpeak(5);
constexpr int kSweepMilliseconds = 50;
constexpr int kWithdrawalMilliseconds = 500;

// A server that was killed leaves its socket behind. Any other file is not ours to remove.
void RemoveIfStale(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_socket(std::filesystem::symlink_status(path, ignored))) return;
  if (!wire::Connect(wire::NewSocket(SOCK_NONBLOCK), path) && errno == ECONNREFUSED) {
    std::filesystem::remove(path, ignored);
  }
}

ucred ProcessOf(const FileDescriptor& socket) {
  ucred process{};
  socklen_t size = sizeof process;
  getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &process, &size);
  return process;
}

void Refuse(const FileDescriptor& socket, const absl::Status& cause) {
  const absl::string_view verdict = absl::IsUnavailable(cause) ? wire::kFull : wire::kRefused;
  wire::SendPacket(socket, absl::StrCat(verdict, cause.message()));
}

}  // namespace

absl::StatusOr<std::unique_ptr<RegionListener>> RegionListener::Start(Regions& regions,
                                                                      ShmConnections& calls) {
  const std::string& path = regions.options().socket;
  const bool is_file = !regions.options().is_abstract();
  if (is_file) RemoveIfStale(path);
  FileDescriptor socket = wire::NewSocket(SOCK_NONBLOCK);
  FileDescriptor stopper(eventfd(0, EFD_CLOEXEC));
  // Callers seldom run as the server's user, so the socket's folder decides who may connect.
  if (!stopper || !wire::Bind(socket, path) || (is_file && chmod(path.c_str(), 0666) != 0) ||
      listen(socket.get(), SOMAXCONN) != 0) {
    return absl::ErrnoToStatus(errno, absl::StrCat("cannot listen on --shm_socket ", path));
  }
  return std::make_unique<RegionListener>(regions, calls, std::move(socket), std::move(stopper));
}

RegionListener::RegionListener(Regions& regions, ShmConnections& calls, FileDescriptor socket,
                               FileDescriptor stopper)
    : regions_(regions),
      calls_(calls),
      socket_(std::move(socket)),
      stopper_(std::move(stopper)),
      thread_([this] { Serve(); }) {}

RegionListener::~RegionListener() {
  eventfd_write(stopper_.get(), 1);
  thread_.join();
  std::error_code ignored;
  if (!regions_.options().is_abstract())
    std::filesystem::remove(regions_.options().socket, ignored);
}

void RegionListener::Serve() {
  while (true) {
    regions_.WithdrawIdle();
    DropStale();
    std::vector<pollfd> waits = {{stopper_.get(), POLLIN}, {socket_.get(), POLLIN}};
    for (const Connection& connection : connections_)
      waits.push_back({connection.socket.get(), POLLIN});
    poll(waits.data(), waits.size(),
         regions_.Sweep() ? kSweepMilliseconds : kWithdrawalMilliseconds);
    if (waits[0].revents != 0) return;

    auto wait = waits.begin() + 2;
    for (auto connection = connections_.begin(); connection != connections_.end(); ++wait) {
      // One that has given up waiting needs no answer.
      if (wait->revents == 0 || ((wait->revents & POLLHUP) == 0 && Hear(*connection))) {
        ++connection;
      } else {
        regions_.Remove(connection->handle);
        connection = connections_.erase(connection);
      }
    }
    if (waits[1].revents != 0) Accept();
  }
}

void RegionListener::DropStale() {
  // The oldest of the silent go, so that they cannot keep a caller that speaks at once waiting.
  auto silent = std::ranges::count(connections_, "", &Connection::handle);
  connections_.remove_if([&](const Connection& connection) {
    if (connection.handle.empty())
      return silent-- > kMostSilent || Clock::now() > connection.start + kTimeToSpeak;
    if (regions_.Has(connection.handle)) return false;
    regions_.Remove(connection.handle);
    return true;
  });
}

void RegionListener::Accept() {
  FileDescriptor accepted(accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
  if (accepted) return connections_.push_back({std::move(accepted), Clock::now()});
  // With no descriptor to spare, the socket would stay ready and the thread would spin.
  std::this_thread::sleep_for(std::chrono::milliseconds(kSweepMilliseconds));
}

absl::Status RegionListener::PassOn(FileDescriptor& socket, const std::string& handle) {
  // Otherwise the socket would be a way round the certificates or the permissions of --listen.
  const std::optional<uint64_t> origin = regions_.OriginOf(handle);
  if (!origin) return Invalid("calls need the handle of a region that a call over gRPC has named");
  return calls_.Adopt(socket, *origin);
}

bool RegionListener::Hear(Connection& connection) {
  if (!connection.handle.empty()) return false;
  const wire::Packet packet = wire::ReceivePacket(connection.socket);
  if (absl::string_view rest = packet.text; absl::ConsumePrefix(&rest, wire::kCallsGreeting)) {
    if (const absl::Status passed = PassOn(connection.socket, std::string(rest)); !passed.ok())
      Refuse(connection.socket, passed);
    return false;
  }
  const std::pair<absl::string_view, absl::string_view> words = absl::StrSplit(packet.text, ' ');
  const absl::StatusOr<std::string> handle =
      words.first == wire::kGreeting && packet.descriptors.size() == 1
          ? regions_.Add(packet.descriptors[0], ProcessOf(connection.socket), words.second)
          : Invalid("the first message must be \"", wire::kGreeting, "\" with one descriptor");
  if (!handle.ok()) {
    Refuse(connection.socket, handle.status());
    return false;
  }
  connection.handle = *handle;
  return wire::SendPacket(connection.socket, absl::StrCat(wire::kAccepted, *handle));
}

}  // namespace ocula::server
