#include <iostream>

#include "absl/strings/str_format.h"
#include "client/cli/commands.h"
#include "common/status.h"

namespace ocula::cli {

void PrintReport(const Report& report) {
  for (const std::string& warning : report.warnings)
    std::cerr << "ocula: warning: " << warning << "\n";
  std::cerr << absl::StrFormat(
      "%s: queue %.3f ms, upload %.3f ms, compute %.3f ms, download %.3f ms\n", report.device,
      absl::ToDoubleMilliseconds(report.queue_time), absl::ToDoubleMilliseconds(report.upload_time),
      absl::ToDoubleMilliseconds(report.compute_time),
      absl::ToDoubleMilliseconds(report.download_time));
}

absl::Status RunInfo(const Client& client) {
  OCULA_ASSIGN_OR_RETURN(const ServerInfo info, client.Info());
  std::cout << "Ocula " << info.version << " at " << client.address() << "\n";
  for (const DeviceInfo& device : info.devices) {
    std::cout << absl::StrFormat(
        "device %d: %s (%s, %s)\n  %s, driver %s, %s float64\n  %d MiB, at most %d MiB a request\n",
        device.index, device.name, device.is_gpu ? "GPU" : "CPU",
        device.ready ? "ready" : "not ready", device.platform, device.driver_version,
        device.supports_float64 ? "with" : "without", device.memory_bytes >> 20,
        device.max_request_bytes >> 20);
  }
  const ServerLimits& limits = info.limits;
  std::cout << absl::StrFormat(
      "max_message_bytes: %d\nmax_pixels: %d\nmax_batch_size: %d\nmax_queue_size: %d\n",
      limits.max_message_bytes, limits.max_pixels, limits.max_batch_size, limits.max_queue_size);
  std::cout << "stream_idle_timeout: " << limits.stream_idle_timeout << "\n";
  return absl::OkStatus();
}

absl::Status RunHealth(const Client& client, absl::Duration wait) {
  OCULA_RETURN_IF_ERROR(client.CheckReady(wait));
  std::cout << "SERVING\n";
  return absl::OkStatus();
}

}  // namespace ocula::cli
