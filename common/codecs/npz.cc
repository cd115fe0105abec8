// NumPy's .npz format: a ZIP archive of .npy files.
#include <zip.h>

#include <array>
#include <limits>
#include <memory>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "common/codecs/canvas.h"
#include "common/codecs/codecs.h"

namespace ocula::codecs {

absl::StatusOr<std::string> UnpackNpz(absl::string_view file) {
  constexpr size_t kMostBytes = std::numeric_limits<int32_t>::max();
  constexpr int64_t kNamesShown = 5;
  zip_source_t* const source = zip_source_buffer_create(file.data(), file.size(), 0, nullptr);
  const std::unique_ptr<zip_t, decltype(&zip_discard)> archive(
      zip_open_from_source(source, ZIP_RDONLY, nullptr), zip_discard);
  if (archive == nullptr) {
    zip_source_free(source);
    return Damaged(".npz", "it is not a whole ZIP archive");
  }
  if (const int64_t count = zip_get_num_entries(archive.get(), 0); count != 1) {
    std::vector<absl::string_view> names;
    names.reserve(kNamesShown);
    for (int64_t i = 0; i < std::min(count, kNamesShown); ++i)
      names.push_back(absl::NullSafeStringView(zip_get_name(archive.get(), i, 0)));
    return Invalid("the .npz file has ", count, " arrays (", absl::StrJoin(names, ", "),
                   "); save the one that is wanted by itself");
  }
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> entry(
      zip_fopen_index(archive.get(), 0, 0), zip_fclose);
  if (entry == nullptr) return Damaged(".npz", zip_strerror(archive.get()));
  std::string array;
  std::array<char, 1 << 16> piece{};
  while (const int64_t count = zip_fread(entry.get(), piece.data(), piece.size())) {
    if (count < 0) return Damaged(".npz", zip_file_strerror(entry.get()));
    if (array.size() + count > kMostBytes) return Exhausted("the .npz file's array passes 2 GiB");
    array.append(piece.data(), count);
  }
  if (absl::StartsWith(array, kNpyMagic)) return array;
  return Invalid("the file is a ZIP archive, but not of a NumPy array");
}

}  // namespace ocula::codecs
