#include "server/rpc/health.h"

#include <utility>

#include "common/status.h"
#include "grpc/health/v1/health.pb.h"

namespace ocula::server {
namespace {

using Request = grpc::health::v1::HealthCheckRequest;
using Response = grpc::health::v1::HealthCheckResponse;

wire::ZeroCopyMessage ResponseOf(int status) {
  wire::ZeroCopy<Response> response;
  response->set_status(static_cast<Response::ServingStatus>(status));
  return response;
}

}  // namespace

struct Health::Watcher {
  std::shared_ptr<Call> call;
  std::string service;
  int told = Response::UNKNOWN;
  bool writing = false;
  bool gone = false;
};

std::vector<Route> Health::Routes() {
  const auto route = [](const char* name, auto serve) {
    const auto handler = [serve](const std::shared_ptr<Call>& call) {
      ReadRequest(call, [serve, call](const wire::ZeroCopyMessage& request) {
        serve(call, wire::ZeroCopy<Request>(request)->service());
      });
    };
    return Route{Request::descriptor()->file()->service(0)->FindMethodByName(name), handler};
  };
  return {route("Check", [this](const auto& call, const auto& service) { Check(*call, service); }),
          route("Watch", [this](const auto& call, const auto& service) { Watch(call, service); })};
}

int Health::StatusOf(const std::string& service) const {
  if (service == "liveness") return live_ ? Response::SERVING : Response::NOT_SERVING;
  if (!service.empty() && service != "ocula.v1.OculaService") return Response::SERVICE_UNKNOWN;
  return ready_ && live_ ? Response::SERVING : Response::NOT_SERVING;
}

void Health::Check(Call& call, const std::string& service) {
  absl::ReleasableMutexLock lock(&mutex_);
  const int status = StatusOf(service);
  lock.Release();
  if (status != Response::SERVICE_UNKNOWN) return call.Reply(ResponseOf(status));
  call.Finish(absl::NotFoundError(R"(service must be "", "ocula.v1.OculaService" or "liveness")"));
}

void Health::Watch(const std::shared_ptr<Call>& call, const std::string& service) {
  const auto watcher = std::make_shared<Watcher>(Watcher{call, service});
  const absl::MutexLock lock(&mutex_);
  watchers_.insert(watcher);
  call->WhenClosed([this, watcher] {
    const absl::MutexLock closing(&mutex_);
    watcher->gone = true;
    Update(watcher);
  });
  Update(watcher);
}

void Health::Update(const std::shared_ptr<Watcher>& watcher) {
  if (watcher->writing || !watchers_.contains(watcher)) return;
  if (const int status = StatusOf(watcher->service); !watcher->gone && status != watcher->told) {
    watcher->told = status;
    watcher->writing = true;
    watcher->call->Write(ResponseOf(status), [this, watcher](bool written) {
      const absl::MutexLock lock(&mutex_);
      watcher->writing = false;
      watcher->gone |= !written;
      Update(watcher);
    });
  } else if (watcher->gone || closed_) {
    watcher->call->Finish(watcher->gone
                              ? absl::CancelledError()
                              : Unavailable(kShuttingDown, "the server is shutting down"));
    watchers_.erase(watcher);
  }
}

void Health::UpdateAll() {
  for (const auto& watcher : std::vector(watchers_.begin(), watchers_.end())) Update(watcher);
}

bool Health::SetReady(bool ready) {
  const absl::MutexLock lock(&mutex_);
  if (closed_ || ready == std::exchange(ready_, ready)) return false;
  UpdateAll();
  return true;
}

bool Health::SetLive(bool live) {
  const absl::MutexLock lock(&mutex_);
  if (live == std::exchange(live_, live)) return false;
  UpdateAll();
  return true;
}

void Health::Close() {
  const absl::MutexLock lock(&mutex_);
  ready_ = false;
  closed_ = true;
  UpdateAll();
}

}  // namespace ocula::server
