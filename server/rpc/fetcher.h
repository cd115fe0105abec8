#pragma once

#include "engine/core/content_cache.h"
#include "engine/core/traits.h"
#include "server/collections/store/store.h"
#include "server/convert/file_uses.h"
#include "server/rpc/call.h"
#include "server/shm/regions.h"

namespace ocula::server {

// Attaches the elements of a request's tensors that did not come as such: files, shared memory,
// cached tensors and stored images. Afterwards every source looks the same. A tensor that cannot be
// had is attached as its error, which comes out under its field's name. Thread-safe. Its arguments
// must outlive it.
class Fetcher {
 public:
  struct Decoded {
    void Attach(const wire::ZeroCopyMessage& request, v1::Tensor& field) const;

    absl::StatusOr<Tensor> image;
    int reduction = 1;
    Lease reserved;
    Lease file_reserved;  // For as long as a file in the message would be.
  };

  // A field as it came, since attaching clears it.
  struct Hashed {
    v1::Tensor* field = nullptr;
    std::string hash;
    bool is_given = false;
  };

  Fetcher(const Regions& regions, Store& store, engine::ContentCache& cache,
          const engine::Limits& limits)
      : regions_(regions), store_(store), cache_(cache), limits_(limits) {}

  // `field` is part of `request`. This one does not block.
  void FetchShared(AdmittedCall& call, const wire::ZeroCopyMessage& request,
                   v1::Tensor& field) const;
  // Keeps those that are given, which takes time, and finds the others. Afterwards a field has a
  // hash only if that is true.
  void FetchCached(AdmittedCall& call, const wire::ZeroCopyMessage& request,
                   const std::vector<Hashed>& fields) const;
  // It only reads the request, so that several can run at once. Attach() the result afterwards.
  Decoded Decode(AdmittedCall& call, const wire::ZeroCopyMessage& request, const v1::Tensor& field,
                 const FileUse& use) const;
  // Those of one collection see it at one moment.
  void FetchStored(AdmittedCall& call, const wire::ZeroCopyMessage& request,
                   std::vector<v1::Tensor*> fields) const;

 private:
  absl::StatusOr<Tensor> CopySharedFile(AdmittedCall& call, const v1::SharedRange& range,
                                        Lease& reserved) const;

  const Regions& regions_;
  Store& store_;
  engine::ContentCache& cache_;
  const engine::Limits limits_;
};

}  // namespace ocula::server
