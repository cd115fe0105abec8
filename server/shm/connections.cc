#include "server/shm/connections.h"

#include <sys/eventfd.h>

#include <system_error>
#include <thread>

#include "common/status.h"

namespace ocula::server {
namespace {

constexpr size_t kMostConnections = 64;

}  // namespace

ShmConnections::ShmConnections(const std::vector<Route>& routes, const std::string& socket_path)
    : service_{.peer = "unix:" + socket_path} {
  for (const Route& route : routes) {
    const google::protobuf::MethodDescriptor& method = *route.method;
    if (method.client_streaming() || method.server_streaming()) continue;
    service_.routes[PathOf(method)] = route;
  }
}

absl::Status ShmConnections::Adopt(FileDescriptor& socket, uint64_t origin) {
  const absl::MutexLock lock(&mutex_);
  if (stopping_) return absl::UnavailableError("the server is shutting down");
  FileDescriptor waker(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
  if (connections_.size() == kMostConnections || !waker) {
    return absl::UnavailableError(
        absl::StrCat("there are ", connections_.size(), " connections for calls already"));
  }
  auto connection =
      std::make_unique<ShmConnection>(service_, origin, std::move(socket), std::move(waker));
  ShmConnection* const started = connection.get();
  try {
    std::thread(&ShmConnections::Serve, this, std::move(connection)).detach();
  } catch (const std::system_error& error) {
    return absl::UnavailableError(error.what());
  }
  connections_.insert(started);
  return absl::OkStatus();
}

void ShmConnections::Serve(std::unique_ptr<ShmConnection> connection) {
  connection->Serve();
  const absl::MutexLock lock(&mutex_);
  connections_.erase(connection.get());
  connection.reset();
}

int64_t ShmConnections::count() const {
  const absl::MutexLock lock(&mutex_);
  return std::ssize(connections_);
}

void ShmConnections::Stop(absl::Time deadline) {
  const auto are_gone = [this]()
                            ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) { return connections_.empty(); };
  const absl::MutexLock lock(&mutex_);
  stopping_ = true;
  for (ShmConnection* connection : connections_) connection->Retire();
  mutex_.AwaitWithDeadline(absl::Condition(&are_gone), deadline);
  for (ShmConnection* connection : connections_) connection->HangUp();
  mutex_.Await(absl::Condition(&are_gone));
}

}  // namespace ocula::server
