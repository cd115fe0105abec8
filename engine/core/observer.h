#pragma once

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "engine/core/device.h"

namespace ocula::engine {

enum class ProgramOrigin { kCompiler, kDiskCache };

// Hears what the engine does, for logs and metrics. It is called from the devices' threads, several
// at once, and must outlive them.
class Observer {
 public:
  virtual ~Observer() = default;

  // OK when the device takes jobs; otherwise why it has left the pool.
  virtual void OnDeviceState(const DeviceDescription& /*device*/, const absl::Status& /*state*/) {}
  // The device has worked, and every attempt to rebuild it has failed.
  virtual void OnDeviceBeyondRepair(const DeviceDescription& /*device*/,
                                    const absl::Status& /*cause*/) {}
  // A thread is stuck in the driver, so the engine will never stop.
  virtual void OnDeviceHung(const DeviceDescription& /*device*/, absl::Duration /*time*/) {}
  virtual void OnProgramBuilt(const DeviceDescription& /*device*/, const ProgramSpec& /*program*/,
                              ProgramOrigin /*origin*/, absl::Duration /*time*/) {}
  // One more of the programs that the device's checks need is built.
  virtual void OnWarmUpProgress(const DeviceDescription& /*device*/, int /*built*/, int /*total*/) {
  }
  // It has passed all of its checks, so no job will wait for one.
  virtual void OnWarmedUp(const DeviceDescription& /*device*/) {}
  virtual void OnWarning(absl::string_view /*warning*/) {}
};

}  // namespace ocula::engine
