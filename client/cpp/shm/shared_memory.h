#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "client/cpp/shm/region_pool.h"
#include "common/wire/zero_copy.h"

namespace ocula {

// Moves calls' tensors through shared memory. A call that is small, or for which there is no room,
// goes as an ordinary message. Thread-safe.
class SharedMemory {
 public:
  // One request, and the range that it has. If it is destroyed before it has been answered, the
  // server may still be at work there, so the range is never used again. For one thread at a time.
  // It must not outlive its maker.
  class StagedRequest {
   public:
    StagedRequest(SharedMemory& owner, wire::ZeroCopyMessage request);
    StagedRequest(const StagedRequest&) = delete;
    StagedRequest& operator=(const StagedRequest&) = delete;

    const wire::ZeroCopyMessage& request() const { return request_; }
    // One that the request names, or null.
    SharedRegion* region() const;
    // Attaches the reply's tensors, and frees the range but for any of them that stay there.
    absl::Status Settle(const wire::ZeroCopyMessage& reply);
    // The server has refused the request.
    void Free();

   private:
    friend class SharedMemory;

    SharedMemory& owner_;
    wire::ZeroCopyMessage request_;
    const int64_t request_bytes_;
    // Inputs that the server reads where they lie, each with the use of its region.
    std::vector<std::pair<Tensor, std::shared_ptr<SharedRegion>>> in_place_;
    // Room for the results, and then the inputs. So results that are kept lie close together.
    RegionPool::Range range_;
    int64_t room_ = 0;
  };

  // The arguments are RegionPool's.
  SharedMemory(std::string socket_path, RegionPool::OfferAsker ask)
      : regions_(std::move(socket_path), std::move(ask)) {}

  // Memory in a region, which it keeps open, or ordinary memory if the server has no room.
  absl::StatusOr<WritableBytes> Allocate(int64_t bytes);

  // Copies the large tensors that are not in a region yet, and leaves `request` as it is.
  absl::StatusOr<std::unique_ptr<StagedRequest>> Stage(const wire::ZeroCopyMessage& request,
                                                       absl::Time deadline);

 private:
  using Kind = const google::protobuf::Descriptor*;

  // Whether the server can read the input where it lies, as `field` then says.
  bool StageInPlace(v1::Tensor& field, StagedRequest& staged);
  int64_t GuessReplyBytes(Kind kind, int64_t request_bytes);
  void NoteReplyBytes(Kind kind, int64_t request_bytes, int64_t reply_bytes);

  RegionPool regions_;
  // Each reply that stays in a region holds a copy, so its count of uses is theirs and one more.
  const std::shared_ptr<const int> kept_replies_ = std::make_shared<int>();

  std::mutex ratios_mutex_;
  std::map<Kind, double> reply_ratios_;
};

}  // namespace ocula
