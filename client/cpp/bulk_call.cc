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

BulkCall::BulkCall() { ++calls; }

BulkCall::~BulkCall() { --calls; }

bool BulkCall::HasSpareCores() {
  static const unsigned cores = std::thread::hardware_concurrency();
  return calls * kCoresForEach <= cores;
}

}  // namespace ocula
