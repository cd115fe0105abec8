#include "server/collections/store/store.h"

#include <limits>

#include "absl/strings/escaping.h"
#include "common/status.h"
#include "server/collections/store/drivers.h"
#include "server/collections/store/sql_store.h"

namespace ocula::server {
namespace {

// The last index is kept free, so that a range can end after any image.
constexpr int kMost = std::numeric_limits<int>::max();

std::string Contents(const CollectionInfo& info) {
  const TensorSpec spec{info.element_type.value_or(ElementType::kUint8), {info.rows, info.length}};
  return absl::StrCat(info.images, " images, ", info.rows == 0 ? "with no rows" : spec.ToString());
}

const char* KindOf(const FeatureOptions& features) {
  return features.method == FeatureMethod::kOrb ? "ORB" : features.root ? "RootSIFT" : "SIFT";
}

// Unless it was told how its features are made, the first image decides whether all have keypoints.
absl::Status TakeKeypoints(const std::string& field, const ImageToStore& image,
                           CollectionInfo& info) {
  const bool has_keypoints = image.size != Size{};
  if (info.images == 0 && !info.features) info.has_keypoints = has_keypoints;
  if (has_keypoints == info.has_keypoints) return CheckMadeAlike(field, image.features, info);
  return Invalid(field, has_keypoints ? " has keypoints" : " has no keypoints",
                 ", and the images of collection ", Quoted(info.name),
                 has_keypoints ? " have none; add only its descriptors"
                               : " have; add its features, or the image itself");
}

}  // namespace

absl::Status CheckMadeAlike(absl::string_view field, const std::optional<FeatureOptions>& made,
                            const CollectionInfo& collection) {
  if (!made || !collection.features ||
      absl::string_view(KindOf(*made)) == KindOf(*collection.features))
    return absl::OkStatus();
  return Invalid(field, " has ", KindOf(*made), " features, and collection ",
                 Quoted(collection.name), " has ", KindOf(*collection.features),
                 "; give it the image itself, and it makes them its own way");
}

std::unique_ptr<Store> OpenStore(const std::filesystem::path& data_dir,
                                 const std::string& database_url,
                                 const std::function<void(const std::string&)>& announce) {
  return NewSqlStore(database_url.empty() ? SqliteDriver(data_dir, announce)
                                          : PostgresDriver(database_url, announce));
}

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
  CollectionInfo& info = collection.info;
  if (std::ssize(images) > kMost - info.next_image) {
    return Exhausted("collection ", Quoted(info.name), " has used up its ", kMost,
                     " image indices");
  }
  for (size_t i = 0; i < images.size(); ++i) {
    const TensorSpec given{images[i].type, images[i].rows.shape()};
    OCULA_RETURN_IF_ERROR(TakeKeypoints(absl::StrCat("images[", i, "]"), images[i], info));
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

absl::StatusOr<StoredCollection> WithImagesAt(const StoredCollection& collection,
                                              const std::vector<ImageToStore>& images,
                                              const std::vector<int>& indices) {
  int next = collection.info.next_image;
  for (size_t i = 0; i < indices.size(); next = indices[i++] + 1) {
    if (indices[i] >= next && indices[i] < kMost) continue;
    return Invalid("images[", i, "].image is ", indices[i], "; indices ascend, so it must be from ",
                   next, " to ", kMost - 1);
  }
  OCULA_ASSIGN_OR_RETURN(StoredCollection after, WithImages(collection, images));
  after.info.next_image = next;
  return after;
}

absl::Status CheckImport(const CollectionInfo& staged, const CollectionInfo& wanted,
                         absl::Time now) {
  const bool is_alike =
      staged.element_type == wanted.element_type && staged.length == wanted.length;
  if (staged.images != wanted.images || staged.rows != wanted.rows ||
      (staged.rows > 0 && !is_alike)) {
    return Invalid("collection has ", Contents(wanted), ", but what is staged has ",
                   Contents(staged));
  }
  if (staged.images > 0 && staged.has_keypoints != wanted.has_keypoints)
    return Invalid("collection.has_keypoints does not agree with the images that are staged");
  if (wanted.next_image < staged.next_image) {
    return Invalid("collection.next_image is ", wanted.next_image, "; it must be at least ",
                   staged.next_image);
  }
  if (!wanted.expire_time || *wanted.expire_time > now) return absl::OkStatus();
  return Invalid("collection.expire_time is ",
                 absl::FormatTime(*wanted.expire_time, absl::UTCTimeZone()),
                 "; it must be in the future");
}

}  // namespace ocula::server
