// Where collections are kept. Errors have the protocol's codes, and say what to do.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "common/fair_share.h"
#include "ocula/collection_info.h"

namespace ocula::server {

struct StoredCollection {
  CollectionInfo info;
  // Changes when indices start again: on a clear, or with a new collection of the same name.
  int64_t generation = 0;
  // How many images are float32 that bytes cannot hold.
  int wide_images = 0;
  // Changes when the database may have lost writes, as by a restore or a failover.
  int64_t epoch = 0;

  int removed_images() const { return info.next_image - info.images; }
};

// One collection at one moment, whatever is written meanwhile. For one thread at a time. It must
// not outlive its store. What does not match its checksum is DATA_LOSS that names the image.
class Snapshot {
 public:
  struct Checked {
    int image = 0;
    absl::Status damage;
    int64_t bytes = 0;
  };

  virtual ~Snapshot() = default;

  virtual const StoredCollection& collection() const = 0;
  // At most `count`, in order, from the index `first` on.
  virtual absl::StatusOr<std::vector<ImageInfo>> ListImages(int first, int count) = 0;
  // The indices of the images that were removed after the first `skipped` removals, ascending.
  virtual absl::StatusOr<std::vector<int>> ListRemovals(int skipped) = 0;
  // Some rows that the image has, as they are kept: float32 may be uint8.
  virtual absl::StatusOr<Tensor> ReadRows(int image, int first_row, int rows) = 0;
  // All of those of an image that has a size.
  virtual absl::StatusOr<Tensor> ReadKeypoints(int image) = 0;

  // Reads all of the first image from that index on, if there is one.
  virtual absl::StatusOr<std::optional<Checked>> CheckImage(int first) = 0;
  // DATA_LOSS if it has fewer images than it should.
  virtual absl::Status CheckCount() = 0;
};

// What makes a write safe to repeat.
struct WriteId {
  std::string id;      // Empty if the caller gave none.
  std::string digest;  // Of everything that the write asks for.
};

struct ImageToStore {
  Tensor rows;                             // As they are to be kept.
  ElementType type = ElementType::kUint8;  // As the caller has them.
  std::string label;
  // As in NewImage.
  Tensor keypoints;
  Size size;
  std::optional<FeatureOptions> features;
};

struct StoreTotals {
  int64_t collections = 0;
  int64_t rows = 0;
};

// Each write is atomic, and durable once it returns. Thread-safe, and other processes may share
// the same data.
class Store {
 public:
  virtual ~Store() = default;

  // A snapshot holds one of a few connections, which callers share.
  virtual absl::StatusOr<std::unique_ptr<Snapshot>> Open(const std::string& name,
                                                         Caller caller) = 0;
  // At most `count`, in order, whose names start with `prefix` and come after `after`.
  virtual absl::StatusOr<std::vector<CollectionInfo>> List(const std::string& prefix,
                                                           const std::string& after, int count) = 0;

  virtual absl::StatusOr<CollectionInfo> Create(const WriteId& write, const std::string& name,
                                                std::optional<absl::Duration> ttl,
                                                const std::optional<FeatureOptions>& features) = 0;
  // Returns the first image's index.
  virtual absl::StatusOr<int> Add(const WriteId& write, const std::string& name,
                                  const std::vector<ImageToStore>& images) = 0;
  virtual absl::Status Remove(const WriteId& write, const std::string& name, int image) = 0;
  virtual absl::Status Clear(const WriteId& write, const std::string& name) = 0;
  virtual absl::Status Delete(const WriteId& write, const std::string& name) = 0;

  // Keeps images, with these indices, where nobody sees them until Import().
  virtual absl::Status Stage(const WriteId& write, const std::string& import_id,
                             const std::vector<ImageToStore>& images,
                             const std::vector<int>& indices) = 0;
  // Makes what was staged into the collection that `info` describes, if they agree.
  virtual absl::Status Import(const WriteId& write, const std::string& import_id,
                              const CollectionInfo& info, bool replace) = 0;

  virtual absl::StatusOr<StoreTotals> Count() = 0;
  // Gives back the space of what has expired or was deleted. Call it now and then.
  virtual absl::Status Tidy() = 0;
};

// In PostgreSQL if there is a URL, or else in SQLite. It touches nothing until it is used.
// `announce` hears of a migration, and of a file that was replaced.
std::unique_ptr<Store> OpenStore(const std::filesystem::path& data_dir,
                                 const std::string& database_url,
                                 const std::function<void(const std::string&)>& announce);

// A name in quotes, escaped for a message or a log.
std::string Quoted(absl::string_view name);
absl::Status NoSuchImage(const std::string& collection, int image);

// NOT_FOUND unless the image exists.
absl::StatusOr<ImageInfo> DescribeImage(Snapshot& snapshot, int image);

// Whether features that were made in one way, if that is known, can be compared with the
// collection's.
absl::Status CheckMadeAlike(absl::string_view field, const std::optional<FeatureOptions>& made,
                            const CollectionInfo& collection);

// The collection as it would be with the images, or why it cannot take them.
absl::StatusOr<StoredCollection> WithImages(StoredCollection collection,
                                            const std::vector<ImageToStore>& images);
// Likewise, with an index for each. They may leave gaps.
absl::StatusOr<StoredCollection> WithImagesAt(const StoredCollection& collection,
                                              const std::vector<ImageToStore>& images,
                                              const std::vector<int>& indices);

// Whether `wanted` describes a collection whose images are those that were staged.
absl::Status CheckImport(const CollectionInfo& staged, const CollectionInfo& wanted,
                         absl::Time now);

}  // namespace ocula::server
