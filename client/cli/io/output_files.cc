#include "client/cli/io/output_files.h"

#include <sys/stat.h>

#include <algorithm>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "common/status.h"
#include "ocula/files.h"

namespace ocula::cli {
namespace {

namespace fs = std::filesystem;

// The same for every path to one file, whether or not it exists yet.
std::string IdentityOf(const Path& path) {
  std::error_code error;
  Path plain = fs::weakly_canonical(fs::absolute(path, error), error);
  if (error) plain = path;
  struct stat facts{};
  if (stat(plain.c_str(), &facts) != 0) return plain;
  return absl::StrCat(facts.st_dev, ":", facts.st_ino);
}

absl::Status CheckExtension(const Path& path, const std::vector<std::string>& extensions) {
  if (std::ranges::any_of(extensions, [&](const auto& each) { return HasExtension(path, each); }))
    return absl::OkStatus();
  return Invalid("cannot write ", path.string(), ": the name must end in ",
                 absl::StrJoin(extensions.begin(), extensions.end() - 1, ", "),
                 extensions.size() > 1 ? " or " : "", extensions.back());
}

}  // namespace

FileClaims::FileClaims(const InputFiles& inputs, const std::vector<Path>& others) {
  for (const InputFile& input : inputs.files) inputs_.insert(IdentityOf(input.path));
  for (const Path& other : others) {
    if (std::error_code ignored; fs::exists(other, ignored)) inputs_.insert(IdentityOf(other));
  }
}

absl::Status FileClaims::Claim(const Path& output, const std::string& owner) {
  if (output.empty()) return absl::OkStatus();
  std::string identity = IdentityOf(output);
  if (inputs_.contains(identity)) {
    return Invalid(output.string(), " is an input, and would be replaced; choose another output");
  }
  const auto [claim, is_new] = owners_.emplace(std::move(identity), owner);
  if (is_new) return absl::OkStatus();
  return Invalid(output.string(), " would be written twice, for ", claim->second,
                 owner == claim->second ? "" : " and for " + owner);
}

bool IsOutputFolder(const Path& path) {
  std::error_code ignored;
  return !path.has_extension() || fs::is_directory(path, ignored);
}

absl::Status CheckFolderOf(const Path& file) {
  const Path folder = file.parent_path();
  if (std::error_code error; folder.empty() || fs::is_directory(folder, error))
    return absl::OkStatus();
  return Invalid("cannot write ", file.string(), ": there is no such folder");
}

absl::StatusOr<OutputFiles> OutputFiles::Make(Path path, const std::vector<std::string>& extensions,
                                              const InputFiles& inputs, FileClaims& claims) {
  if (path.empty()) return Invalid("an output's name is empty");
  if (IsOutputFolder(path)) {
    const bool is_named = absl::StrContains(path.filename().string(), "{}");
    path = is_named ? path.string() + ".*" : (path / "{}.*").string();
  }
  if (!HasExtension(path, ".*")) OCULA_RETURN_IF_ERROR(CheckExtension(path, extensions));
  if (inputs.many && !absl::StrContains(path.string(), "{}")) {
    return Invalid(path.string(),
                   " would be written for every input and page; give a folder, or put {} in "
                   "it for the input's name");
  }
  OutputFiles outputs(std::move(path), std::ranges::count(extensions, ".png") > 0);
  for (const InputFile& input : inputs.files) {
    for (const Path& each : std::set{outputs.PathFor(input, true), outputs.PathFor(input, false)})
      OCULA_RETURN_IF_ERROR(claims.Claim(each, input.ToString()));
  }
  if (outputs.PathFor(inputs.files.front(), false) == outputs.path_)
    OCULA_RETURN_IF_ERROR(CheckFolderOf(outputs.path_));
  return outputs;
}

Path OutputFiles::PathFor(const InputFile& input, bool as_png) const {
  Path path = absl::StrReplaceAll(path_.string(), {{"{}", input.name}});
  return has_extension(".*") ? path.replace_extension(as_png && allows_png_ ? ".png" : ".npy")
                             : path;
}

absl::Status OutputFiles::Write(const InputFile& input, const Tensor& result) const {
  const Path path = PathFor(input, FitsPng(result.spec()));
  if (std::error_code reported_by_the_write; path != path_)
    fs::create_directories(path.parent_path(), reported_by_the_write);
  return WriteTensorFile(path, result);
}

}  // namespace ocula::cli
