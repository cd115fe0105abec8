#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "common/file_descriptor.h"
#include "server/rpc/call.h"

namespace ocula::server {

// One connection that carries calls, as shm_call.proto describes. Its thread starts each call and
// runs its callbacks, and whichever thread ends a call sends a small answer. Thread-safe.
class ShmConnection {
 public:
  struct Service {
    std::map<std::string, Route> routes;  // By path.
    std::string peer;
  };

  // `service` must outlive it. `waker` is an eventfd. Neither descriptor may block.
  ShmConnection(const Service& service, uint64_t origin, FileDescriptor socket,
                FileDescriptor waker);

  // Returns once the connection has ended, and handlers have let go of its calls.
  void Serve();

  // Ends it after the call that has been sent, if any.
  void Retire();
  // Ends it now, which cancels that call.
  void HangUp();

 private:
  class PacketCall;

  void Post(std::function<void()> work);
  // False if the thread has nothing left to wait for.
  bool RunPosted();
  void StopListening();
  // Starts the call that has come. False if none will, or the caller has broken the rules.
  bool Hear();
  void Start(std::span<const std::byte> packet);
  void CancelCall();
  // Only the connection's own thread may wait. False, after hanging up, if the packet cannot go.
  bool Send(std::span<const std::byte> packet, bool may_wait);

  const Service& service_;
  const uint64_t origin_;
  const FileDescriptor socket_;
  const FileDescriptor waker_;
  // These two are for the connection's thread.
  std::vector<std::byte> packet_;
  std::weak_ptr<PacketCall> latest_;

  std::mutex mutex_;
  std::vector<std::function<void()>> posted_;
  bool is_asleep_ = false;
  bool is_listening_ = true;  // Only the connection's thread changes it.
  int live_calls_ = 0;
};

}  // namespace ocula::server
