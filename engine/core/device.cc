#include "engine/core/device.h"

#include "absl/strings/cord.h"
#include "common/status.h"

namespace ocula::engine {
namespace {

constexpr absl::string_view kNoRoomPayload = "ocula-no-resident-room";

}  // namespace

absl::Status NoResidentRoom(absl::string_view message) {
  absl::Status status = Unavailable(kOverloaded, message);
  status.SetPayload(kNoRoomPayload, absl::Cord());
  return status;
}

bool IsNoResidentRoom(const absl::Status& status) {
  return status.GetPayload(kNoRoomPayload).has_value();
}

}  // namespace ocula::engine
