#include "client/cpp/forks.h"

#include <grpc/grpc.h>
#include <pthread.h>
#include <sys/mman.h>

#include <cerrno>
#include <mutex>
#include <set>
#include <tuple>

namespace ocula {
namespace {

// It is held across a fork, and guards the two below it.
std::mutex mutex;
bool was_grpc_running = false;

std::set<ForkSafeMapping*>& SharedMappings() {
  static auto& mappings = *new std::set<ForkSafeMapping*>;
  return mappings;
}

std::atomic<bool> has_inherited_grpc = false;

void BeforeFork() {
  mutex.lock();
  was_grpc_running = has_inherited_grpc || grpc_is_initialized() != 0;
  for (ForkSafeMapping* mapping : SharedMappings()) mapping->MakePrivate();
  SharedMappings().clear();
}

void InParent() { mutex.unlock(); }

void InChild() {
  has_inherited_grpc = was_grpc_running;
  mutex.unlock();
}

[[maybe_unused]] const int kHandlersRegistered = pthread_atfork(BeforeFork, InParent, InChild);

}  // namespace

absl::Status CheckNotForked() {
  if (!has_inherited_grpc) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "this process was forked while gRPC was running, which cannot work in it; fork before making "
      "any ocula::Client, or call exec in the child");
}

absl::StatusOr<std::shared_ptr<const ForkSafeMapping>> ForkSafeMapping::Of(
    std::shared_ptr<const FileDescriptor> file, size_t size) {
  const std::lock_guard lock(mutex);
  void* mapped = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file->get(), 0);
  if (mapped == MAP_FAILED) return absl::ErrnoToStatus(errno, "cannot map shared memory");
  auto mapping = std::make_shared<ForkSafeMapping>(
      std::move(file), std::span(static_cast<std::byte*>(mapped), size));
  SharedMappings().insert(mapping.get());
  return mapping;
}

ForkSafeMapping::~ForkSafeMapping() {
  const std::lock_guard lock(mutex);
  SharedMappings().erase(this);
  munmap(bytes_.data(), bytes_.size());
}

void ForkSafeMapping::MakePrivate() {
  is_shared_ = false;
  // It replaces a mapping of the same size and reserves nothing, so it has no cause to fail.
  std::ignore = mmap(bytes_.data(), bytes_.size(), PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, file_->get(), 0);
}

}  // namespace ocula
