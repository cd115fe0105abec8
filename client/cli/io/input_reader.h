#pragma once

#include <memory>
#include <string>

#include "client/cli/io/input_files.h"
#include "ocula/files.h"
#include "ocula/input.h"

namespace ocula::cli {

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

// An image file as it is, for the server to decode, or else an array's elements. Thread-safe.
absl::StatusOr<Input> ReadPhoto(const InputFile& input);

}  // namespace ocula::cli
