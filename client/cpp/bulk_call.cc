#include "client/cpp/bulk_call.h"

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <thread>

namespace ocula {
namespace {

constexpr unsigned kCoresForEach = 4;

std::atomic<unsigned> calls = 0;

}  // namespace

// glibc keeps twice as much free memory as the largest block under 32 MiB that it has seen freed.
// After a result, that is too little for the next and gRPC's buffers together, so they would be
// faulted in again on every call. A program that has set its own limits keeps them.
void LetHeapKeepAReply() {
  static std::once_flag first;
  std::call_once(first, [] {
    void* volatile untouched = std::malloc(31 << 20);
    std::free(untouched);
  });
}

BulkCall::BulkCall() { ++calls; }

BulkCall::~BulkCall() { --calls; }

bool BulkCall::HasSpareCores() {
  static const unsigned cores = std::thread::hardware_concurrency();
  return calls * kCoresForEach <= cores;
}

}  // namespace ocula
