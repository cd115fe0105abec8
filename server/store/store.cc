#include "server/store/store.h"

#include <limits>

#include "absl/strings/escaping.h"
#include "common/status.h"

namespace ocula::server {

std::string Quoted(absl::string_view name) {
  return absl::StrCat("\"", absl::Utf8SafeCHexEscape(name), "\"");
}

absl::Status NoSuchImage(const std::string& collection, int image) {
  return absl::NotFoundError(
      absl::StrCat("collection ", Quoted(collection), " has no image ", image));
}

absl::StatusOr<ImageInfo> DescribeImage(Snapshot& snapshot, int image) {
  OCULA_ASSIGN_OR_RETURN(std::vector<ImageInfo> found, snapshot.ListImages(image, 1));
  if (!found.empty() && found[0].image == image) return std::move(found[0]);
  return NoSuchImage(snapshot.collection().info.name, image);
}

absl::StatusOr<StoredCollection> WithImages(StoredCollection collection,
                                            const std::vector<ImageToStore>& images) {
  // The last index is kept free, so that a range can end after any image.
  constexpr int kMost = std::numeric_limits<int>::max();
  CollectionInfo& info = collection.info;
  if (std::ssize(images) > kMost - info.next_image) {
    return Exhausted("collection ", Quoted(info.name), " has used up its ", kMost,
                     " image indices");
  }
  for (size_t i = 0; i < images.size(); ++i) {
    const TensorSpec given{images[i].type, images[i].rows.shape()};
    ++info.images;
    ++info.next_image;
    if (given.rows() == 0) continue;
    if (!info.element_type) {
      info.element_type = given.type;
      info.length = static_cast<int>(given.columns());
    }
    if (given.type != info.element_type || given.columns() != info.length) {
      return Invalid("images[", i, "].descriptors is ", given.ToString(), " and collection ",
                     Quoted(info.name), " is ",
                     TensorSpec{*info.element_type, {info.rows, info.length}}.ToString(),
                     "; their types and lengths must agree");
    }
    info.rows += given.rows();
    if (images[i].rows.type() == ElementType::kFloat32) ++collection.wide_images;
  }
  if (info.rows <= kMost) return collection;
  return Exhausted("collection ", Quoted(info.name), " would have ", info.rows,
                   " rows; the limit is ", kMost);
}

}  // namespace ocula::server
