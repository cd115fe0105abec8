#pragma once

#include <memory>
#include <string>

#include "client/cli/input_files.h"
#include "ocula/files.h"

namespace ocula::cli {

// How many pages or frames a file has. It is 1 for any other, and for one that cannot be read,
// whose reader will say why. Thread-safe.
int CountPages(const Path& path);

// Reads inputs. It keeps the last file of pages open, so that reading those in order takes one
// pass. Not thread-safe.
class InputReader {
 public:
  // Errors name the input.
  absl::StatusOr<Tensor> Read(const InputFile& input);

 private:
  Path path_;
  std::unique_ptr<const std::string> contents_;
  std::unique_ptr<ImagePages> pages_;  // Of `contents_`.
};

}  // namespace ocula::cli
