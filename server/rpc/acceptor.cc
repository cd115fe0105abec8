#include "server/rpc/acceptor.h"

#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <limits>

#include "absl/strings/numbers.h"
#include "common/status.h"
#include "common/wire/addresses.h"
#include "server/log.h"
#include "server/rpc/address.h"

namespace ocula::server {
namespace {

constexpr int kSocketFlags = SOCK_CLOEXEC | SOCK_NONBLOCK;

absl::Status CannotListen(absl::string_view address) {
  return absl::FailedPreconditionError(absl::StrCat(
      "cannot listen on ", address,
      ": it is in use, or not open to this user on this machine. Stop the other server, "
      "or choose another address with --listen."));
}

void SetOption(const FileDescriptor& socket, int level, int option, int value) {
  setsockopt(socket.get(), level, option, &value, sizeof value);
}

// After a failure, errno says why.
FileDescriptor ListenAt(const sockaddr_storage& address, socklen_t size) {
  FileDescriptor listener(socket(address.ss_family, SOCK_STREAM | kSocketFlags, 0));
  if (!listener) return listener;
  if (address.ss_family != AF_UNIX) {
    SetOption(listener, SOL_SOCKET, SO_REUSEADDR, 1);
    if (address.ss_family == AF_INET6) SetOption(listener, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  }
  if (bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), size) != 0 ||
      listen(listener.get(), std::numeric_limits<int>::max()) != 0) {
    return FileDescriptor();
  }
  return listener;
}

// The port is in the same place for both versions of IP.
in_port_t& PortOf(sockaddr_storage& address) {
  return reinterpret_cast<sockaddr_in&>(address).sin_port;
}

}  // namespace

void RaiseFileLimit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

int64_t FileLimit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return static_cast<int64_t>(std::min<rlim_t>(limit.rlim_cur, std::numeric_limits<int>::max()));
}

Acceptor::Acceptor(double spare_share)
    : spare_share_(spare_share), stopper_(eventfd(0, EFD_CLOEXEC)) {}

void Acceptor::Stop() {
  eventfd_write(stopper_.get(), 1);
  if (thread_.joinable()) thread_.join();
  for (const Socket& socket : sockets_) {
    if (!socket.path.empty() && socket.IsAtItsPath()) unlink(socket.path.c_str());
  }
  sockets_.clear();
}

absl::StatusOr<std::unique_ptr<Acceptor>> Acceptor::Listen(
    const std::vector<std::string>& addresses, double spare_share) {
  auto acceptor = std::make_unique<Acceptor>(spare_share);
  for (const std::string& each : addresses) {
    OCULA_ASSIGN_OR_RETURN(acceptor->addresses_.emplace_back(), IsUnixAddress(each)
                                                                    ? acceptor->ListenAtPath(each)
                                                                    : acceptor->ListenAtPort(each));
  }
  return acceptor;
}

absl::StatusOr<std::string> Acceptor::ListenAtPath(const std::string& address) {
  const std::string path(UnixPath(address));
  if (IsUnixSocketLive(address)) return CannotListen(address);
  // A server that was killed leaves its socket behind.
  if (std::error_code ignored; std::filesystem::is_socket(path, ignored)) unlink(path.c_str());
  sockaddr_storage name{.ss_family = AF_UNIX};
  path.copy(reinterpret_cast<sockaddr_un&>(name).sun_path, sizeof sockaddr_un().sun_path - 1);
  FileDescriptor listener = ListenAt(name, sizeof(sockaddr_un));
  struct stat file{};
  if (!listener || stat(path.c_str(), &file) != 0) return CannotListen(address);
  sockets_.push_back({std::move(listener), path, file.st_ino});
  bound_.push_back(address);
  return address;
}

absl::StatusOr<std::string> Acceptor::ListenAtPort(const std::string& address) {
  const size_t colon = address.rfind(':');
  std::string host = address.substr(0, colon);
  if (host.starts_with('[')) host = host.substr(1, host.size() - 2);
  int port = 0;
  if (!absl::SimpleAtoi(address.substr(colon + 1), &port)) return CannotListen(address);
  // As in gRPC, either wildcard means both versions of IP.
  const bool is_wildcard = host == "0.0.0.0" || host == "::";
  const size_t before = sockets_.size();
  for (const std::string& name :
       is_wildcard ? std::vector<std::string>{"::", "0.0.0.0"} : std::vector{host}) {
    const addrinfo hints{.ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (sockets_.size() > before || getaddrinfo(name.c_str(), nullptr, &hints, &found) != 0)
      continue;
    const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owned(found, freeaddrinfo);
    std::vector<std::string> tried;  // A hosts file may give one twice.
    for (const addrinfo* each = found; each != nullptr; each = each->ai_next) {
      std::string bytes(reinterpret_cast<const char*>(each->ai_addr), each->ai_addrlen);
      if (std::ranges::count(tried, bytes) > 0) continue;
      sockaddr_storage place{};
      std::memcpy(&place, tried.emplace_back(std::move(bytes)).data(), each->ai_addrlen);
      PortOf(place) = htons(port);
      FileDescriptor listener = ListenAt(place, each->ai_addrlen);
      if (!listener && errno == EADDRINUSE) return CannotListen(address);
      if (!listener) continue;
      socklen_t size = sizeof place;
      getsockname(listener.get(), reinterpret_cast<sockaddr*>(&place), &size);
      port = ntohs(PortOf(place));
      sockets_.push_back({std::move(listener)});
      bound_.push_back(absl::StrCat(wire::EndpointOf(*each->ai_addr).host, ":", port));
    }
  }
  if (sockets_.size() == before) return CannotListen(address);
  return WithPort(address, port);
}

void Acceptor::Start(OnConnection on_connection) {
  thread_ = std::thread(&Acceptor::Serve, this, std::move(on_connection));
}

void Acceptor::Serve(const OnConnection& on_connection) {
  std::vector<pollfd> waits = {{stopper_.get(), POLLIN}};
  for (const Socket& socket : sockets_) waits.push_back({socket.descriptor.get(), POLLIN});
  while (poll(waits.data(), waits.size(), -1) < 0 || waits[0].revents == 0) {
    for (size_t i = 0; i < sockets_.size(); ++i) {
      if (waits[i + 1].revents != 0) Accept(sockets_[i], on_connection);
    }
  }
}

// A new descriptor has the lowest free number, so all those below it are in use.
bool Acceptor::LeavesEnough(const FileDescriptor& newest) const {
  return newest && newest.get() < (1 - spare_share_) * static_cast<double>(FileLimit());
}

void Acceptor::Accept(const Socket& socket, const OnConnection& on_connection) {
  FileDescriptor connection(accept4(socket.descriptor.get(), nullptr, nullptr, kSocketFlags));
  if (!connection) {
    // With no descriptor or memory to spare, the socket stays ready and the thread would spin.
    if (errno != EAGAIN && errno != ECONNABORTED)
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    return;
  }
  const bool was_refusing = std::exchange(is_refusing_, !LeavesEnough(connection));
  if (!is_refusing_) {
    if (socket.path.empty()) SetOption(connection, IPPROTO_TCP, TCP_NODELAY, 1);
    return on_connection(socket.descriptor.get(), std::move(connection));
  }
  ++refused_;
  if (was_refusing) return;
  Log(Severity::kWarning, "refusing connections, since the limit of ", FileLimit(),
      " open files is near");
}

bool Acceptor::Socket::IsAtItsPath() const {
  struct stat file{};
  return stat(path.c_str(), &file) == 0 && file.st_ino == inode;
}

absl::Status Acceptor::Check() const {
  for (const Socket& socket : sockets_) {
    if (!socket.path.empty() && !socket.IsAtItsPath())
      return absl::UnavailableError(absl::StrCat("the socket ", socket.path, " has been removed"));
  }
  if (LeavesEnough(FileDescriptor(fcntl(stopper_.get(), F_DUPFD_CLOEXEC, 0))))
    return absl::OkStatus();
  return absl::UnavailableError("it has too many open files to take a connection");
}

}  // namespace ocula::server
