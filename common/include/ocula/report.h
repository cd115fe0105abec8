#pragma once

#include <string>
#include <vector>

#include "absl/time/time.h"

namespace ocula {

// How the server ran a request. Requests that shared a batch report the whole batch's upload,
// compute and download times.
struct Report {
  std::string device;
  int batch_size = 0;
  absl::Duration queue_time;
  absl::Duration upload_time;
  absl::Duration compute_time;
  absl::Duration download_time;
  std::vector<std::string> warnings;
};

}  // namespace ocula
