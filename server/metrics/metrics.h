#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "engine/core/observer.h"
#include "ocula/report.h"
#include "server/rpc/call.h"
#include "server/rpc/stream.h"

namespace ocula::server {

// Every Prometheus series. Each is created at start, so that it is scraped as zero before its first
// event. The recorders that it returns take no lock on the registry, and must not outlive it.
// Add every series, then call Expose() once; the rest is thread-safe.
class Metrics {
 public:
  using Labels = std::map<std::string, std::string>;

  // The sampled series are read for only as long as it lives.
  struct Exposure {
    std::string address;  // With its real port.
    std::shared_ptr<void> server;
  };

  Metrics();
  ~Metrics();

  CallRecorder AddMethod(const google::protobuf::MethodDescriptor& method);
  std::function<void(const Report&)> AddOperation(const std::string& operation);
  StreamRecorder AddStream(const std::string& operation);
  void AddDevice(const engine::DeviceDescription& device);
  // A series that `read` gives at each scrape. It is a counter if its name ends in _total.
  void Sample(const std::string& name, const std::string& help, const Labels& labels,
              std::function<double()> read);

  void RecordBuild(const engine::DeviceDescription& device, engine::ProgramOrigin origin,
                   absl::Duration time);

  // Its series starts with its first call.
  void RecordCaller(const std::string& name, const absl::Status& status);

  absl::StatusOr<Exposure> Expose(const std::string& address);

 private:
  struct Families;
  const std::unique_ptr<Families> families_;
};

}  // namespace ocula::server
