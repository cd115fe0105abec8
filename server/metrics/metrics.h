#pragma once

#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "engine/core/observer.h"
#include "ocula/report.h"
#include "server/rpc/call.h"
#include "server/rpc/flow_stream.h"

namespace ocula::server {

// Every Prometheus series. Each is created at start, so that it is scraped as zero before its first
// event. The recorders that it returns take no lock on the registry, and must not outlive it.
// Thread-safe, except for Expose().
class Metrics {
 public:
  Metrics();
  ~Metrics();

  CallRecorder AddMethod(const google::protobuf::MethodDescriptor& method);
  std::function<void(const Report&)> AddOperation(const std::string& operation);
  StreamRecorder AddStream(const std::string& operation);
  void AddDevice(const engine::DeviceDescription& device);

  void SetDeviceReady(const engine::DeviceDescription& device, bool ready);
  void RecordBuild(const engine::DeviceDescription& device, engine::ProgramOrigin origin,
                   absl::Duration time);

  // Serves /metrics, and returns the address with its real port.
  absl::StatusOr<std::string> Expose(const std::string& address);

 private:
  struct Families;
  const std::unique_ptr<Families> families_;
};

}  // namespace ocula::server
