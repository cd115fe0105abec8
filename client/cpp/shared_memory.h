#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "client/cpp/shared_region.h"
#include "common/wire/parcel.h"

namespace ocula {

// Moves calls' tensors through regions that it makes as they are needed. A call that is small, or
// for which the server has no room, goes as an ordinary message. Thread-safe.
class SharedMemory {
  struct Range {
    std::shared_ptr<SharedRegion> region;  // In use, or null if there is no range.
    int64_t start = 0;
    int64_t end = 0;
  };

 public:
  // One request, and the range that it has. If it is destroyed before it has been answered, the
  // server may still be at work there, so the range is never used again. For one thread at a time.
  // It must not outlive its maker.
  class Loan {
   public:
    Loan(SharedMemory& lender, wire::Parcel request);
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;

    const wire::Parcel& request() const { return request_; }
    // Of a region that the request names, or empty.
    std::string handle() const;
    // Attaches the reply's tensors, which own their ranges from now on, and frees the rest.
    absl::Status Settle(const wire::Parcel& reply);
    // The server has refused the request.
    void Free();

   private:
    friend class SharedMemory;

    SharedMemory& lender_;
    wire::Parcel request_;
    const int64_t request_bytes_;
    // Inputs that the server reads where they lie, each with the use of its region.
    std::vector<std::pair<Tensor, std::shared_ptr<SharedRegion>>> in_place_;
    Range range_;
    int64_t output_start_ = 0;
  };

  explicit SharedMemory(std::string socket_path) : socket_path_(std::move(socket_path)) {}
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory();

  // Memory in a region, which it keeps open, or ordinary memory if the server has no room.
  absl::StatusOr<WritableBytes> Allocate(int64_t bytes);

  // Copies the large tensors that are not in a region yet, and leaves `request` as it is.
  absl::StatusOr<std::unique_ptr<Loan>> Lend(const wire::Parcel& request);

 private:
  using Kind = const google::protobuf::Descriptor*;

  // Whether the server can read the input where it lies, as `field` then says.
  bool LendInPlace(v1::Tensor& field, Loan& loan);
  absl::StatusOr<Range> FindRange(int64_t size);
  int64_t GuessReplyBytes(Kind kind, int64_t request_bytes);
  void NoteReplyBytes(Kind kind, int64_t request_bytes, int64_t reply_bytes);

  const std::string socket_path_;

  std::mutex regions_mutex_;
  std::vector<std::shared_ptr<SharedRegion>> regions_;
  bool has_reached_server_ = false;
  std::chrono::steady_clock::time_point next_try_;

  std::mutex ratios_mutex_;
  std::map<Kind, double> reply_ratios_;
};

}  // namespace ocula
