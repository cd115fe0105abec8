#pragma once

namespace ocula {

// Stands for such a call on a channel of gRPC's, for as long as that lasts. Thread-safe.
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
