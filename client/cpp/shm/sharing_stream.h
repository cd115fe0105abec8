#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <utility>

#include "client/cpp/message_stream.h"
#include "client/cpp/shm/shared_memory.h"
#include "common/status.h"

namespace ocula {

// A stream whose frames and replies go through shared memory. Each message gets one reply.
//
// Such messages are too small for gRPC's flow control to hold a writer back. So only a few frames
// are in shared memory at once, and any more go in their messages.
class SharingStream final : public MessageStream {
 public:
  // A live stream's frames never wait for their turn, since the server must see them to drop them.
  SharingStream(std::unique_ptr<MessageStream> stream, std::shared_ptr<SharedMemory> memory,
                bool is_live)
      : memory_(std::move(memory)), stream_(std::move(stream)), is_live_(is_live) {}

  bool Write(const wire::ZeroCopyMessage& message) override {
    absl::StatusOr<std::unique_ptr<SharedMemory::StagedRequest>> staged = nullptr;
    if (AwaitTurn()) staged = memory_->Stage(message, absl::InfiniteFuture());
    std::unique_lock lock(mutex_);
    if (!staged.ok()) {
      unsent_ = staged.status();
      stream_->Cancel();
      return false;
    }
    const wire::ZeroCopyMessage request = *staged != nullptr ? (*staged)->request() : message;
    unanswered_.push_back(*std::move(staged));
    lock.unlock();
    return stream_->Write(request);
  }

  absl::StatusOr<wire::ZeroCopyMessage> Read(const wire::Message& prototype) override {
    absl::StatusOr<wire::ZeroCopyMessage> reply = stream_->Read(prototype);
    const std::lock_guard lock(mutex_);
    OCULA_RETURN_IF_ERROR(unsent_);
    if (!reply.ok() || !*reply || unanswered_.empty()) return reply;
    const std::unique_ptr<SharedMemory::StagedRequest> staged = std::move(unanswered_.front());
    unanswered_.pop_front();
    is_being_read_ = true;
    answered_.notify_one();
    if (staged != nullptr) OCULA_RETURN_IF_ERROR(staged->Settle(*reply));
    return reply;
  }

  void CloseWriting() override { stream_->CloseWriting(); }
  void Cancel() override { stream_->Cancel(); }

 private:
  static constexpr int kMostShared = 8;
  static constexpr std::chrono::milliseconds kPatience{100};

  // It does not wait for long, since the caller may read only once it has written all its frames.
  bool AwaitTurn() {
    const auto has_turn = [this] {
      const auto is_shared = [](const auto& staged) {
        return staged && staged->region() != nullptr;
      };
      return std::ranges::count_if(unanswered_, is_shared) < kMostShared;
    };
    std::unique_lock lock(mutex_);
    if (!is_live_ && is_being_read_) is_being_read_ = answered_.wait_for(lock, kPatience, has_turn);
    return has_turn();
  }

  const std::shared_ptr<SharedMemory> memory_;
  const std::unique_ptr<MessageStream> stream_;
  const bool is_live_;

  std::mutex mutex_;
  std::condition_variable answered_;
  std::deque<std::unique_ptr<SharedMemory::StagedRequest>>
      unanswered_;  // Null for one that had no turn.
  bool is_being_read_ = true;
  absl::Status unsent_;
};

}  // namespace ocula
