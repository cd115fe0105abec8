#include "client/cli/io/input_reader.h"

#include "client/cli/io/file_readers.h"
#include "common/file_io.h"
#include "common/status.h"

namespace ocula::cli {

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

absl::StatusOr<Input> ReadPhoto(const InputFile& input) {
  if (HasExtension(input.path, ".npy") || HasExtension(input.path, ".npz"))
    return ReadPixels(input.path);
  OCULA_ASSIGN_OR_RETURN(std::string file, ReadFile(input.path));
  return EncodedImage{std::move(file), input.page};
}

}  // namespace ocula::cli
