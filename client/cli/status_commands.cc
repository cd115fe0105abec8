#include <iostream>

#include "absl/strings/str_format.h"
#include "client/cli/commands.h"
#include "common/status.h"

namespace ocula::cli {
namespace {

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

}  // namespace

void DefineInfo(const Command& command) { command.SetAction(RunInfo); }

void DefineHealth(const Command& command) {
  const auto wait = std::make_shared<absl::Duration>();
  command.Add("--wait", *wait, "How long to wait for that");
  command.SetAction([wait](const Client& client) { return RunHealth(client, *wait); });
}

}  // namespace ocula::cli
