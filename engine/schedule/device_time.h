#pragma once

#include <cstdint>
#include <list>
#include <unordered_map>
#include <vector>

#include "engine/core/job.h"

namespace ocula::engine {

// Divides one device's time among the callers that want it, as fair queueing does: each has a
// virtual time, which is what it has used over its weight, and the least is served next. Time in
// which a caller wanted nothing earns it no more than `quantum`. It has no clock of its own. Not
// thread-safe.
class DeviceTime {
 public:
  // One job of a batch, and its part of that batch's time.
  struct Member {
    Caller caller;
    double part = 1;
  };

  explicit DeviceTime(Clock::duration quantum) : quantum_(quantum) {}

  // Call it before each change. The time since the last call goes to the oldest work on the device,
  // since the rest mostly waited for that.
  void AdvanceTo(Clock::time_point now);

  // Once for each job that could use the device now, and Release() once it cannot.
  void Want(Caller caller);
  void Release(Caller caller);

  // All its callers want the device.
  void Start(uint64_t work, std::vector<Member> members);
  void Stop(uint64_t work);

  Clock::duration VirtualTimeOf(Caller caller) const;

  bool IsAhead(Caller caller) const { return VirtualTimeOf(caller) > fair_; }

  // Whose turn it is, if any wants one. It stays a caller's until another is a quantum behind.
  Caller PassTurn();

 private:
  struct Account {
    Clock::duration used{};
    int weight = 1;
    int64_t wants = 0;
  };

  struct Work {
    uint64_t id = 0;
    std::vector<Member> members;
  };

  const Clock::duration quantum_;
  std::unordered_map<uint64_t, Account> accounts_;
  std::list<Work> on_device_;  // Oldest first.
  Clock::time_point now_;
  // The virtual time of a caller that has had exactly its share.
  Clock::duration fair_{};
  int64_t wanting_ = 0;
  int64_t wanting_weight_ = 0;
  Caller turn_;
};

}  // namespace ocula::engine
