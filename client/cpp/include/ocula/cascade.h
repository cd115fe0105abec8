#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "ocula/cascade_options.h"

namespace ocula {

// A Haar or LBP cascade. Load it once: it is thread-safe and cheap to copy, and any clients may
// share it. Calls name it by its hash, and send it only to a server that does not have it. The
// server checks its values at first use.
class Cascade {
 public:
  explicit Cascade(CascadeModel model);
  // Read one of OpenCV's XML files, or its contents. It may be in the old format.
  static absl::StatusOr<Cascade> Load(const std::filesystem::path& path);
  static absl::StatusOr<Cascade> Parse(absl::string_view xml);

  const CascadeModel& model() const;
  const std::string& hash() const;

 private:
  struct Shared;

  std::shared_ptr<const Shared> shared_;
};

}  // namespace ocula
