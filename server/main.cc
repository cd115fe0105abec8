#include <malloc.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <thread>

#include "absl/synchronization/mutex.h"
#include "engine/opencl/compiler_process.h"
#include "engine/opencl/discovery.h"
#include "server/flags.h"
#include "server/log.h"
#include "server/rpc/acceptor.h"
#include "server/server.h"

namespace ocula::server {
namespace {

void PrintDevices() {
  const std::vector<engine::DeviceDescription> devices = opencl::ListDevices();
  if (devices.empty()) std::cout << "OpenCL lists no device.\n";
  for (const engine::DeviceDescription& device : devices) std::cout << Describe(device) << "\n";
}

std::atomic<bool> has_had_sighup = false;

// Call it before any other thread exists, so that all of them inherit the mask.
void HeedSignals(std::shared_ptr<StopRequest> stop) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGHUP);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size is a full disk.
  std::thread([signals, stop = std::move(stop)] {
    const auto await_stop = [&signals] {
      int signal = 0;
      while (sigwait(&signals, &signal) == 0 && signal == SIGHUP) has_had_sighup = true;
      return signal;
    };
    await_stop();
    stop->Raise(absl::OkStatus());
    std::_Exit(128 + await_stop());  // A second one will not wait for calls to finish.
  }).detach();
}

// Each thread's heap keeps what it has freed, to save faulting it in again: by glibc's own choice
// up to 64 MiB, which for all the transport's threads would dwarf a small budget.
void LimitFreeMemory(int64_t max_host_bytes) {
  const auto kept = static_cast<int>(std::clamp<int64_t>(max_host_bytes / 64, 1 << 20, 64 << 20));
  mallopt(M_TRIM_THRESHOLD, kept);
  mallopt(M_MMAP_THRESHOLD, kept / 2);
}

int Main(int argc, char** argv) {
#ifdef NDEBUG
  // Debian's Abseil checks the order of locks, which puts every thread's behind one more.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
#endif
  opencl::RunIfCompiler(argc, argv);
  absl::StatusOr<Config> config = ParseFlags(argc, argv);
  if (!config.ok()) {
    std::cerr << "ocula-server: " << config.status().message() << "\n";
    return kBadUsage;
  }
  switch (config->action) {
    case Config::Action::kShowHelp:
      std::cout << HelpText();
      return EXIT_SUCCESS;
    case Config::Action::kShowVersion:
      std::cout << "ocula-server " OCULA_VERSION "\n";
      return EXIT_SUCCESS;
    case Config::Action::kListDevices:
      opencl::PrepareDrivers(config->device.cache_dir);
      PrintDevices();
      return EXIT_SUCCESS;
    case Config::Action::kServe:
      break;
  }
  SetLogFormat(config->log_format);
  RaiseFileLimit();
  LimitFreeMemory(config->admission.quotas.max_host_bytes);
  opencl::PrepareDrivers(config->device.cache_dir);
  config->device.compiler = "/proc/self/exe";  // Still this program, after an upgrade on disk.
  const auto stop = std::make_shared<StopRequest>();
  HeedSignals(stop);
  const absl::Status outcome = Serve(*config, *stop, has_had_sighup);
  if (!outcome.ok()) Log(Severity::kError, outcome.message());
  return outcome.ok() ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace
}  // namespace ocula::server

int main(int argc, char** argv) { return ocula::server::Main(argc, argv); }
