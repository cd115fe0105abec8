#include "client/cli/io/progress.h"

#include <unistd.h>

#include <iostream>

#include "client/cli/io/printing.h"
#include "common/status.h"

namespace ocula::cli {

Progress::Progress(size_t total, std::string unit)
    : total_(total), unit_(std::move(unit)), visible_(isatty(STDERR_FILENO) != 0) {
  Show();
}

void Progress::Succeeded(const Report& report) {
  for (const std::string& remark : RemarksOn(report)) {
    if (!remarks_.insert(remark).second) continue;
    Hide();
    PrintProblem(remark);
  }
  ++ended_;
  Show();
}

void Progress::Failed(absl::string_view problem) {
  ++failed_;
  Skipped(problem);
}

void Progress::Skipped(absl::string_view reason) {
  Hide();
  PrintProblem(reason);
  ++ended_;
  Show();
}

void Progress::Show() const {
  constexpr size_t kWidth = 40;
  if (!visible_) return;
  const size_t filled = kWidth * ended_ / total_;
  std::cerr << absl::StrCat("\r[", std::string(filled, '#'), std::string(kWidth - filled, '-'),
                            "] ", ended_, "/", total_, " ", unit_);
}

void Progress::Hide() const {
  if (visible_) std::cerr << "\r\x1b[K";
}

absl::Status Progress::Summary() const {
  if (failed_ == 0 && ended_ == total_) return absl::OkStatus();
  return Invalid(failed_, " of ", total_, " ", unit_, " failed",
                 ended_ < total_ ? absl::StrCat(", and ", total_ - ended_, " were not tried") : "");
}

}  // namespace ocula::cli
