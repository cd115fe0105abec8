#pragma once

namespace ocula {

// Stands for a call whose reply may be megabytes, for as long as that lasts. Thread-safe.
class BulkCall {
 public:
  BulkCall();
  BulkCall(const BulkCall&) = delete;
  BulkCall& operator=(const BulkCall&) = delete;
  ~BulkCall();

  // Whether this process has so few such calls that each can use a second thread. With more, the
  // threads take cores from one another, and a chunk leaves the cache before it is copied.
  static bool HasSpareCores();
};

}  // namespace ocula
