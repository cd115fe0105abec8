#include "engine/schedule/device_time.h"

#include <algorithm>

namespace ocula::engine {

void DeviceTime::AdvanceTo(Clock::time_point now) {
  const Clock::duration passed = std::max(now, now_) - now_;
  now_ += passed;
  if (on_device_.empty()) return;
  const std::vector<Member>& members = on_device_.front().members;
  for (const auto& [caller, part] : members) {
    Account& account = accounts_.at(caller.id);
    account.used += std::chrono::round<Clock::duration>(passed * part / account.weight);
  }
  // Whatever a lone caller has had is fair.
  fair_ =
      wanting_ == 1 ? accounts_.at(members[0].caller.id).used : fair_ + passed / wanting_weight_;
}

Clock::duration DeviceTime::VirtualTimeOf(Caller caller) const {
  const auto found = accounts_.find(caller.id);
  if (found == accounts_.end()) return fair_ - quantum_;
  const Account& account = found->second;
  return account.wants > 0 ? account.used : std::max(account.used, fair_ - quantum_);
}

void DeviceTime::Want(Caller caller) {
  const Clock::duration used = wanting_ == 0 ? fair_ : VirtualTimeOf(caller);
  Account& account = accounts_[caller.id];
  if (account.wants++ > 0) return;
  account = {used, caller.weight, 1};
  ++wanting_;
  wanting_weight_ += caller.weight;
}

void DeviceTime::Release(Caller caller) {
  constexpr int64_t kFewIdle = 64;
  Account& account = accounts_.at(caller.id);
  if (--account.wants > 0) return;
  --wanting_;
  wanting_weight_ -= account.weight;
  if (wanting_ == 0) accounts_.clear();
  if (std::ssize(accounts_) <= 2 * wanting_ + kFewIdle) return;
  std::erase_if(accounts_, [this](const auto& each) {
    return each.second.wants == 0 && each.second.used <= fair_;
  });
}

void DeviceTime::Start(uint64_t work, std::vector<Member> members) {
  on_device_.push_back({work, std::move(members)});
}

void DeviceTime::Stop(uint64_t work) {
  std::erase_if(on_device_, [work](const Work& each) { return each.id == work; });
}

Caller DeviceTime::PassTurn() {
  const auto own = accounts_.find(turn_.id);
  Clock::duration to_beat = own != accounts_.end() && own->second.wants > 0
                                ? own->second.used - quantum_
                                : Clock::duration::max();
  for (const auto& [id, account] : accounts_) {
    if (account.wants == 0 || account.used > to_beat) continue;
    to_beat = account.used;
    turn_ = {id, account.weight};
  }
  return turn_;
}

}  // namespace ocula::engine
