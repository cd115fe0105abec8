// Where a command's results go. All is checked before any work is done.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/io/input_files.h"
#include "ocula/tensor.h"

namespace ocula::cli {

// Sees that no file is written over an input or another result, by whatever path or link.
// Not thread-safe.
class FileClaims {
 public:
  // `others` are what else the command reads. Those that do not exist are ignored.
  FileClaims(const InputFiles& inputs, const std::vector<Path>& others);

  // `owner` says what the file is for, in errors. An empty path, for printing, claims nothing.
  absl::Status Claim(const Path& output, const std::string& owner);

 private:
  std::set<std::string> inputs_;
  std::map<std::string, std::string> owners_;
};

// Whether results would go inside it: it is a folder, or is named like one.
bool IsOutputFolder(const Path& path);

// An error unless the folder that `file` would be in exists.
absl::Status CheckFolderOf(const Path& file);

// One file for each input. Thread-safe.
class OutputFiles {
 public:
  // `path` is a folder, or a file's name in which {} stands for the input's. A name that ends in .*
  // gets .png if that is among `extensions` and holds the result, and .npy otherwise.
  static absl::StatusOr<OutputFiles> Make(Path path, const std::vector<std::string>& extensions,
                                          const InputFiles& inputs, FileClaims& claims);

  bool has_extension(absl::string_view extension) const { return HasExtension(path_, extension); }

  // Makes any folder that is missing, unless the path is one file's whole name.
  absl::Status Write(const InputFile& input, const Tensor& result) const;

 private:
  OutputFiles(Path path, bool allows_png) : path_(std::move(path)), allows_png_(allows_png) {}

  Path PathFor(const InputFile& input, bool as_png) const;

  Path path_;
  bool allows_png_;
};

}  // namespace ocula::cli
