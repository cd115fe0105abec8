#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "ocula/collection_info.h"
#include "ocula/input.h"
#include "ocula/match_options.h"
#include "ocula/pair_stream.h"
#include "ocula/results.h"
#include "ocula/tensor.h"

namespace ocula {

class Channel;
class Client;

struct WriteSettings {
  // Repeating a write with the same id changes nothing more, which makes it safe to retry after a
  // timeout. Empty means a fresh one.
  std::string request_id;
};

struct NewPhoto {
  Input image;
  std::string label;
};

struct DamagedImage {
  int image = 0;
  std::string message;
};

// A durable list of images' descriptors on the server, which Client::Match() can search. A write is
// on disk when it returns. Thread-safe, and cheap to copy.
class Collection {
 public:
  // Shares the client's connection and timeout. If no collection has this name, calls are NotFound.
  Collection(const Client& client, std::string name);

  const std::string& name() const { return name_; }

  absl::StatusOr<CollectionInfo> Describe() const;

  // Returns the image's index.
  absl::StatusOr<int> Add(const NewImage& image, const WriteSettings& write = {}) const;
  // Adds all or none, and returns the first of their consecutive indices.
  absl::StatusOr<int> AddMany(const std::vector<NewImage>& images,
                              const WriteSettings& write = {}) const;

  // The same from the images themselves, if it was made with features.
  absl::StatusOr<int> AddPhotos(const std::vector<NewPhoto>& photos,
                                const WriteSettings& write = {}) const;

  // Its images that show what the query does. It must have keypoints.
  absl::StatusOr<SearchResult> Search(const Input& image, const SearchOptions& options = {}) const;
  absl::StatusOr<SearchResult> Search(const Features& query,
                                      const SearchOptions& options = {}) const;

  absl::StatusOr<StoredImage> Get(int image) const;
  // Every image, in order of index.
  absl::StatusOr<std::vector<ImageInfo>> Images() const;
  // Has the server read every image, and returns those that do not match their checksums.
  absl::StatusOr<std::vector<DamagedImage>> Check() const;

  // The other images keep their indices.
  absl::Status Remove(int image, const WriteSettings& write = {}) const;
  // Removes every image. Indices start again from 0.
  absl::Status Clear(const WriteSettings& write = {}) const;
  absl::Status Delete(const WriteSettings& write = {}) const;

  // Reads it all, as it is at one moment. `begin` gets its description, and then `add` each image.
  // An error from either ends the export. The timeout does not apply.
  absl::Status Export(const std::function<absl::Status(const CollectionInfo&)>& begin,
                      const std::function<absl::Status(const StoredImage&)>& add) const;
  // Makes it, all at once or not at all, from what an export gave; the name in `info` is ignored.
  // `next` gives each image and then nothing. The timeout is for each of its calls.
  absl::Status Import(const CollectionInfo& info,
                      const std::function<absl::StatusOr<std::optional<StoredImage>>()>& next,
                      bool replace = false) const;

  // The timeout does not apply to the stream. An error in the options comes from its first Next().
  PairStream MatchPairs(const MatchPairsOptions& options = {}) const;

 private:
  std::shared_ptr<const Channel> channel_;
  absl::Duration timeout_;
  std::string name_;
};

}  // namespace ocula
