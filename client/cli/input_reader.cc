#include "client/cli/input_reader.h"

#include <fcntl.h>
#include <sys/mman.h>

#include "absl/cleanup/cleanup.h"
#include "common/file_io.h"
#include "common/status.h"

namespace ocula::cli {

// The file is mapped, since most need only their first bytes read.
int CountPages(const Path& path) {
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(path, error);
  if (error) return 1;  // As for a pipe, which can be read only once.
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  void* const bytes = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (bytes == MAP_FAILED) return 1;
  const absl::Cleanup unmap = [&] { munmap(bytes, size); };
  const auto pages = ImagePages::Open({static_cast<const char*>(bytes), size});
  return pages.ok() ? (*pages)->count() : 1;
}

absl::StatusOr<Tensor> InputReader::Read(const InputFile& input) {
  if (!input.page) return ReadTensorFile(input.path);
  const std::string failure = absl::StrCat("cannot read ", input.ToString(), ": ");
  if (pages_ == nullptr || path_ != input.path) {
    pages_ = nullptr;
    path_ = input.path;
    OCULA_ASSIGN_OR_RETURN(std::string contents, ReadFile(path_));
    contents_ = std::make_unique<const std::string>(std::move(contents));
    OCULA_ASSIGN_OR_RETURN(pages_, Prefixed(failure, ImagePages::Open(*contents_)));
  }
  return Prefixed(failure,
                  pages_->Decode(*input.page, [](const TensorSpec&) { return absl::OkStatus(); }));
}

}  // namespace ocula::cli
