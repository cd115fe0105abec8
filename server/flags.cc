#include "server/flags.h"

#include <cstdlib>
#include <map>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/flags/reflection.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "engine/core/checks.h"
#include "engine/opencl/discovery.h"
#include "server/rpc/address.h"

ABSL_FLAG(std::string, listen, "127.0.0.1:50051",
          "Where to serve gRPC: HOST:PORT or unix:PATH, or several with commas between.");
ABSL_FLAG(std::string, metrics_listen, "127.0.0.1:9464",
          "Where to serve /metrics: HOST:PORT, or empty for nowhere.");
ABSL_FLAG(std::string, devices, "auto",
          "auto (every GPU, or else the CPU), gpu, cpu, or indices from --list_devices.");
ABSL_FLAG(bool, list_devices, false, "Print the OpenCL devices and exit.");
ABSL_FLAG(std::string, cache_dir, "",
          "Where compiled kernels are kept. Empty means $XDG_CACHE_HOME/ocula or ~/.cache/ocula.");
ABSL_FLAG(std::string, data_dir, "",
          "Where collections are kept. Empty means $XDG_DATA_HOME/ocula or ~/.local/share/ocula.");
ABSL_FLAG(int64_t, collection_cache_bytes, 0,
          "The memory for copies of collections on each device. 0 means all that there may be.");
ABSL_FLAG(std::string, kernels, "auto",
          "The family of kernels to run: auto (the device's own), or the portable gpu or cpu.");
ABSL_FLAG(int64_t, max_message_bytes, ocula::engine::Limits{}.max_message_bytes,
          "The largest request or reply.");
ABSL_FLAG(int64_t, max_pixels, ocula::engine::Limits{}.max_pixels, "The most pixels in one image.");
ABSL_FLAG(int64_t, max_device_bytes, 0,
          "The memory to use on each device. 0 means 3/4 of a GPU's or 1/2 of a CPU's.");
ABSL_FLAG(int, max_batch_size, ocula::engine::BatchLimits{}.max_batch_size,
          "The most requests that share launches. 1 turns batching off.");
ABSL_FLAG(int, max_queue_size, ocula::engine::BatchLimits{}.max_queue_size,
          "The most requests that wait for one device.");
ABSL_FLAG(absl::Duration, stream_idle_timeout, absl::Minutes(1),
          "How long a stream may go without a frame sent or a reply read, such as 30s.");

namespace ocula::server {
namespace {

using engine::CheckRange;

// By name. Abseil's own flags are left out.
std::map<absl::string_view, absl::CommandLineFlag*> OwnFlags() {
  std::map<absl::string_view, absl::CommandLineFlag*> flags;
  for (const auto& [name, flag] : absl::GetAllFlags()) {
    if (absl::EndsWith(flag->Filename(), "server/flags.cc")) flags.emplace(name, flag);
  }
  return flags;
}

absl::Status ReadEnvironment() {
  for (const auto& [name, flag] : OwnFlags()) {
    const std::string variable = absl::StrCat("OCULA_", absl::AsciiStrToUpper(name));
    const char* value = std::getenv(variable.c_str());
    std::string error;
    if (value != nullptr && !flag->ParseFrom(value, &error)) return Invalid(variable, ": ", error);
  }
  return absl::OkStatus();
}

// The flag's folder, or else Ocula's in one of the user's XDG folders. Empty if there is no home.
std::filesystem::path Folder(const std::string& flag, const char* variable, const char* in_home) {
  if (!flag.empty()) return std::filesystem::absolute(flag);
  if (const char* base = std::getenv(variable); base != nullptr && *base == '/') {
    return std::filesystem::path(base) / "ocula";
  }
  const char* home = std::getenv("HOME");
  return home != nullptr ? std::filesystem::path(home) / in_home / "ocula" : "";
}

absl::Status ReadCollectionOptions(Config& config) {
  config.data_dir = Folder(absl::GetFlag(FLAGS_data_dir), "XDG_DATA_HOME", ".local/share");
  config.collection_cache_bytes = absl::GetFlag(FLAGS_collection_cache_bytes);
  if (config.collection_cache_bytes == 0) return absl::OkStatus();
  // Less would not hold a few of the longest rows.
  return CheckRange("--collection_cache_bytes", config.collection_cache_bytes, 65536,
                    int64_t{1} << 40);
}

absl::Status ReadAddresses(Config& config) {
  for (const absl::string_view item : absl::StrSplit(absl::GetFlag(FLAGS_listen), ',')) {
    const std::string& address = config.listen.emplace_back(absl::StripAsciiWhitespace(item));
    if (!IsUnixAddress(address) && !IsHostAndPort(address)) {
      return Invalid("--listen has \"", address,
                     "\"; give HOST:PORT, such as 0.0.0.0:50051, or unix:PATH");
    }
  }
  config.metrics_listen = absl::GetFlag(FLAGS_metrics_listen);
  if (!config.metrics_listen.empty() && !IsHostAndPort(config.metrics_listen)) {
    return Invalid("--metrics_listen is \"", config.metrics_listen,
                   "\"; give HOST:PORT, such as 0.0.0.0:9464, or nothing");
  }
  return absl::OkStatus();
}

absl::Status ReadDeviceOptions(opencl::DeviceOptions& device) {
  device.cache_dir = Folder(absl::GetFlag(FLAGS_cache_dir), "XDG_CACHE_HOME", ".cache");
  OCULA_ASSIGN_OR_RETURN(device.kernels, opencl::ParseKernelFamily(absl::GetFlag(FLAGS_kernels)));
  device.max_device_bytes = absl::GetFlag(FLAGS_max_device_bytes);
  if (device.max_device_bytes == 0) return absl::OkStatus();
  // Less would not hold the known-answer checks.
  return CheckRange("--max_device_bytes", device.max_device_bytes, int64_t{256} << 20,
                    int64_t{1} << 40);
}

absl::Status ReadEngineOptions(engine::EngineOptions& options) {
  auto& [limits, batching] = options;
  limits.max_message_bytes = absl::GetFlag(FLAGS_max_message_bytes);
  limits.max_pixels = absl::GetFlag(FLAGS_max_pixels);
  batching.max_batch_size = absl::GetFlag(FLAGS_max_batch_size);
  batching.max_queue_size = absl::GetFlag(FLAGS_max_queue_size);
  // Protocol Buffers stop at 2 GiB, and a reply has more than its tensors.
  OCULA_RETURN_IF_ERROR(
      CheckRange("--max_message_bytes", limits.max_message_bytes, 1024, 2'000'000'000));
  OCULA_RETURN_IF_ERROR(
      CheckRange("--max_pixels", limits.max_pixels, 1, engine::Limits::kHighestMaxPixels));
  OCULA_RETURN_IF_ERROR(CheckRange("--max_batch_size", batching.max_batch_size, 1, 4096));
  return CheckRange("--max_queue_size", batching.max_queue_size, 1, 1 << 20);
}

}  // namespace

absl::StatusOr<Config> ParseFlags(int argc, char** argv) {
  // Abseil's own help would list its own flags, and exit with 1.
  for (const absl::string_view argument : std::span(argv, argc)) {
    if (argument == "--help" || argument == "-h") return Config{Config::Action::kShowHelp};
    if (argument == "--version") return Config{Config::Action::kShowVersion};
  }
  OCULA_RETURN_IF_ERROR(ReadEnvironment());
  if (const std::vector<char*> rest = absl::ParseCommandLine(argc, argv); rest.size() > 1) {
    return Invalid("unexpected argument \"", rest[1], "\"; see --help");
  }
  Config config{.devices = absl::GetFlag(FLAGS_devices),
                .stream_idle_timeout = absl::GetFlag(FLAGS_stream_idle_timeout)};
  if (config.stream_idle_timeout <= absl::ZeroDuration() ||
      config.stream_idle_timeout > absl::Hours(24)) {
    return Invalid("--stream_idle_timeout must be above 0 and at most 24h");
  }
  if (absl::GetFlag(FLAGS_list_devices)) config.action = Config::Action::kListDevices;
  OCULA_RETURN_IF_ERROR(ReadAddresses(config));
  OCULA_RETURN_IF_ERROR(ReadCollectionOptions(config));
  OCULA_RETURN_IF_ERROR(ReadDeviceOptions(config.device));
  OCULA_RETURN_IF_ERROR(ReadEngineOptions(config.engine));
  return config;
}

std::string HelpText() {
  std::string text =
      "Usage: ocula-server [flags]\n\n"
      "Serves optical flow, descriptor matching, morphology and integral images over gRPC.\n"
      "Every flag can also be set as OCULA_<FLAG>, such as OCULA_LISTEN.\n\n";
  for (const auto& [name, flag] : OwnFlags()) {
    absl::StrAppend(&text, "  --", name, "=", flag->DefaultValue(), "\n      ", flag->Help(), "\n");
  }
  return text;
}

}  // namespace ocula::server
