// Which of a TIFF file's directories are pages, and which only stand for one.
#include "common/codecs/tiff_pages.h"

#include <cstdlib>
#include <optional>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/codecs/canvas.h"
#include "common/codecs/tiff_file.h"

namespace ocula::codecs {
namespace {

struct Directory {
  uint64_t offset = 0;
  int64_t width = 0;
  int64_t height = 0;
  bool is_tiled = false;
  bool is_marked_as_no_page = false;  // As a smaller copy, or as a mask of transparency.
};

Directory Current(const TiffFile& file) {
  return {.offset = TIFFCurrentDirOffset(file.handle()),
          .width = file.Tag<uint32_t>(TIFFTAG_IMAGEWIDTH),
          .height = file.Tag<uint32_t>(TIFFTAG_IMAGELENGTH),
          .is_tiled = TIFFIsTiled(file.handle()) != 0,
          .is_marked_as_no_page = (file.Tag<uint32_t>(TIFFTAG_SUBFILETYPE) &
                                   (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0};
}

// Slide scanners do not mark their levels. Those follow a tiled page, have its shape to within
// rounding, and are at most about half its size.
bool IsLevelOf(const Directory& page, const Directory& other) {
  if (!page.is_tiled || other.width > (page.width + 1) / 2 || page.width < 2) return false;
  const double scale = static_cast<double>(other.width) / static_cast<double>(page.width);
  const auto height = static_cast<double>(page.height);
  return std::abs(height * scale - static_cast<double>(other.height)) <=
         1 + height / static_cast<double>(page.width);
}

// ImageJ writes only the first directory of a large stack, and says here how many it has.
int64_t ImagesDeclared(const TiffFile& file) {
  const char* description = nullptr;
  TIFFGetField(file.handle(), TIFFTAG_IMAGEDESCRIPTION, &description);
  const absl::string_view text = absl::NullSafeStringView(description);
  if (!absl::StartsWith(text, "ImageJ=")) return 0;
  for (absl::string_view line : absl::StrSplit(text, '\n')) {
    if (int64_t count = 0; absl::ConsumePrefix(&line, "images=") && absl::SimpleAtoi(line, &count))
      return count;
  }
  return 0;
}

std::vector<uint64_t> ChildrenOf(const TiffFile& file) {
  uint16_t count = 0;
  const uint64_t* offsets = nullptr;
  if (TIFFGetField(file.handle(), TIFFTAG_SUBIFD, &count, &offsets) == 0) return {};
  return {offsets, offsets + count};
}

}  // namespace

absl::StatusOr<std::vector<uint64_t>> FindTiffPages(absl::string_view bytes) {
  OCULA_ASSIGN_OR_RETURN(const std::unique_ptr<TiffFile> file, TiffFile::Open(bytes));
  const uint64_t first = TIFFCurrentDirOffset(file->handle());
  const int64_t declared = ImagesDeclared(*file);
  const std::vector<uint64_t> children = ChildrenOf(*file);
  std::vector<uint64_t> pages;
  std::optional<Directory> last_page;
  for (size_t count = 1;; ++count) {
    const Directory directory = Current(*file);
    if (!directory.is_marked_as_no_page && !(last_page && IsLevelOf(*last_page, directory))) {
      pages.push_back(directory.offset);
      last_page = directory;
    }
    if (TIFFLastDirectory(file->handle()) != 0) break;
    if (count == kMaxPages) return TooManyPages();
    if (TIFFReadDirectory(file->handle()) == 0)
      return Damaged("TIFF", "what follows its first ", pages.size(),
                     " pages is truncated or malformed");
  }
  // A file may start with its thumbnail, and keep the image below that.
  for (size_t i = 0; pages.empty() && i < children.size(); ++i) {
    OCULA_RETURN_IF_ERROR(file->GoTo(children[i]));
    if (!Current(*file).is_marked_as_no_page) pages.push_back(children[i]);
  }
  if (pages.empty()) pages.push_back(first);
  if (pages.size() == 1 && declared > 1) {
    return Invalid("the TIFF file is an ImageJ stack of ", declared,
                   " images in one page; save it as BigTIFF, with a page for each");
  }
  return pages;
}

}  // namespace ocula::codecs
