#include "client/cli/frame_folder.h"

#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <set>

#include "absl/strings/ascii.h"
#include "client/cli/parse.h"
#include "common/status.h"

namespace ocula::cli {
namespace {

namespace fs = std::filesystem;

// Text that sorts naturally: lower case, with every number padded to the longest a name can hold.
std::string NaturalKey(const fs::path& path) {
  constexpr size_t kDigits = 255;
  const std::string name = absl::AsciiStrToLower(path.stem().string());
  std::string key;
  for (size_t at = 0; at < name.size();) {
    const size_t digits = std::min(name.find_first_not_of("0123456789", at), name.size()) - at;
    if (digits > 0) key.append(kDigits - std::min(digits, kDigits), '0');
    key.append(name, at, std::max<size_t>(digits, 1));
    at += std::max<size_t>(digits, 1);
  }
  return key;
}

bool IsFrame(const fs::path& path) {
  const auto extensions = {".png", ".jpg", ".jpeg", ".npy"};
  return !path.filename().string().starts_with('.') &&
         std::ranges::any_of(extensions,
                             [&](const char* each) { return HasExtension(path, each); });
}

}  // namespace

absl::StatusOr<std::vector<fs::path>> ListFrames(const fs::path& folder) {
  std::error_code error;
  std::set<std::pair<std::string, fs::path>> sorted;
  std::set<fs::path> stems;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (!IsFrame(entry.path())) continue;
    if (!stems.insert(entry.path().stem()).second) {
      return Invalid(folder.string(), " has two frames called ", entry.path().stem().string());
    }
    sorted.emplace(NaturalKey(entry.path()), entry.path());
  }
  if (error)
    return Invalid("cannot list ", folder.string(), ": ", error.message(),
                   "; give two frames or a folder");
  if (sorted.size() < 2)
    return Invalid(folder.string(), " needs at least two PNG, JPEG or .npy frames");
  std::vector<fs::path> frames;
  frames.reserve(sorted.size());
  for (const auto& [key, path] : sorted) frames.push_back(path);
  return frames;
}

ProgressBar::ProgressBar(size_t total) : total_(total), visible_(isatty(STDERR_FILENO) != 0) {
  Show(0);
}

void ProgressBar::Show(size_t done) const {
  constexpr size_t kWidth = 40;
  if (!visible_) return;
  const size_t filled = kWidth * done / total_;
  std::cerr << absl::StrCat("\r[", std::string(filled, '#'), std::string(kWidth - filled, '-'),
                            "] ", done, "/", total_, " frames");
}

void ProgressBar::Hide() const {
  if (visible_) std::cerr << "\r\x1b[K";
}

}  // namespace ocula::cli
