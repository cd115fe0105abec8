#include "server/shm/call_lines.h"

#include <sys/eventfd.h>

#include <system_error>
#include <thread>

#include "common/status.h"

namespace ocula::server {
namespace {

constexpr size_t kMostLines = 64;

}  // namespace

CallLines::CallLines(const std::vector<Route>& routes, const std::string& socket_path)
    : service_{.peer = "unix:" + socket_path} {
  for (const Route& route : routes) {
    const google::protobuf::MethodDescriptor& method = *route.method;
    if (method.client_streaming() || method.server_streaming()) continue;
    service_.routes[PathOf(method)] = route;
  }
}

absl::Status CallLines::Adopt(FileDescriptor& socket, uint64_t origin) {
  const absl::MutexLock lock(&mutex_);
  if (stopping_) return absl::UnavailableError("the server is shutting down");
  FileDescriptor waker(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
  if (lines_.size() == kMostLines || !waker) {
    return absl::UnavailableError(
        absl::StrCat("there are ", lines_.size(), " connections for calls already"));
  }
  auto line = std::make_unique<CallLine>(service_, origin, std::move(socket), std::move(waker));
  CallLine* const started = line.get();
  try {
    std::thread(&CallLines::Serve, this, std::move(line)).detach();
  } catch (const std::system_error& error) {
    return absl::UnavailableError(error.what());
  }
  lines_.insert(started);
  return absl::OkStatus();
}

void CallLines::Serve(std::unique_ptr<CallLine> line) {
  line->Serve();
  const absl::MutexLock lock(&mutex_);
  lines_.erase(line.get());
  line.reset();
}

int64_t CallLines::count() const {
  const absl::MutexLock lock(&mutex_);
  return std::ssize(lines_);
}

void CallLines::Stop(absl::Time deadline) {
  const auto are_gone = [this]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) { return lines_.empty(); };
  const absl::MutexLock lock(&mutex_);
  stopping_ = true;
  for (CallLine* line : lines_) line->Retire();
  mutex_.AwaitWithDeadline(absl::Condition(&are_gone), deadline);
  for (CallLine* line : lines_) line->HangUp();
  mutex_.Await(absl::Condition(&are_gone));
}

}  // namespace ocula::server
