// Times one request on a device, with inputs and outputs resident. It goes through the server's own
// conversion and planner, and writes the reply that the server would send, for bench/ to check.
//
//   ocula-bench [flags] METHOD REQUEST_FILE RESPONSE_FILE
//
// It prints tab-separated lines: device, kind, workspace_bytes, sample_ms and launch.
#include <algorithm>
#include <iostream>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/strings/str_format.h"
#include "common/file_io.h"
#include "common/status.h"
#include "engine/opencl/device.h"
#include "engine/opencl/discovery.h"
#include "server/convert/operation.h"

ABSL_FLAG(std::string, devices, "auto", "As for ocula-server. The first device is used.");
ABSL_FLAG(std::string, kernels, "auto", "As for ocula-server.");
ABSL_FLAG(std::string, cache_dir, "", "Where compiled kernels are kept.");
ABSL_FLAG(int, samples, 20, "How many times to measure.");
ABSL_FLAG(int, runs_per_sample, 1, "Runs queued before each wait.");

namespace ocula {
namespace {

using google::protobuf::Message;

absl::StatusOr<server::Conversion> ReadRequest(const std::string& method, const std::string& path) {
  const std::vector<server::Operation>& operations = server::Operations();
  const auto operation =
      std::ranges::find(operations, server::ServiceMethod(method), &server::Operation::method);
  if (operation == operations.end()) return Invalid("no operation is called ", method);
  const std::shared_ptr<Message> request(google::protobuf::MessageFactory::generated_factory()
                                             ->GetPrototype(operation->method->input_type())
                                             ->New());
  OCULA_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path));
  if (!request->ParseFromString(bytes)) return Invalid(path, " is not a ", request->GetTypeName());
  return operation->convert(request);
}

void Print(const engine::DeviceDescription& device, const engine::Plan& plan,
           const opencl::Measurement& measurement) {
  std::cout << absl::StrFormat("device\t%s\nworkspace_bytes\t%d\n", device.name,
                               plan.workspace_bytes);
  std::cout << "kind\t" << (device.kind == engine::DeviceKind::kGpu ? "gpu" : "cpu") << "\n";
  for (const absl::Duration sample : measurement.samples) {
    std::cout << absl::StrFormat("sample_ms\t%.6f\n", absl::ToDoubleMilliseconds(sample));
  }
  for (const auto& [kernel, groups, time] : measurement.launches) {
    std::cout << absl::StrFormat("launch\t%s\t%d\t%.6f\n", kernel, groups,
                                 absl::ToDoubleMilliseconds(time));
  }
}

absl::Status Run(const std::vector<char*>& arguments) {
  if (arguments.size() != 4) return Invalid("usage: ocula-bench METHOD REQUEST_FILE RESPONSE_FILE");
  opencl::DeviceOptions options{.cache_dir = absl::GetFlag(FLAGS_cache_dir)};
  OCULA_ASSIGN_OR_RETURN(options.kernels, opencl::ParseKernelFamily(absl::GetFlag(FLAGS_kernels)));
  opencl::PrepareDrivers(options.cache_dir);
  OCULA_ASSIGN_OR_RETURN(const auto chosen, opencl::SelectDevices(opencl::ListDevices(),
                                                                  absl::GetFlag(FLAGS_devices)));
  engine::Observer nobody;
  OCULA_ASSIGN_OR_RETURN(const auto device,
                         opencl::Device::Open(chosen.front().index, options, nobody));

  OCULA_ASSIGN_OR_RETURN(const server::Conversion conversion,
                         ReadRequest(arguments[1], arguments[2]));
  OCULA_ASSIGN_OR_RETURN(const engine::Plan plan,
                         engine::MakePlan(conversion.planner, device->traits(), {}));
  OCULA_ASSIGN_OR_RETURN(
      const opencl::Measurement measurement,
      device->Measure(plan, {absl::GetFlag(FLAGS_samples), absl::GetFlag(FLAGS_runs_per_sample)}));
  Print(device->description(), plan, measurement);
  return WriteFile(arguments[3], conversion.respond(measurement.result)->SerializeAsString());
}

}  // namespace
}  // namespace ocula

int main(int argc, char** argv) {
  const absl::Status status = ocula::Run(absl::ParseCommandLine(argc, argv));
  if (!status.ok()) std::cerr << "ocula-bench: " << status.message() << "\n";
  return status.ok() ? EXIT_SUCCESS : EXIT_FAILURE;
}
