#include "server/rpc/quotas.h"

#include <algorithm>
#include <utility>

#include "common/status.h"

namespace ocula::server {

std::shared_ptr<Quotas::Account> Quotas::Open(Terms terms) {
  auto account = std::make_unique<Account>();
  account->terms_ = std::move(terms);
  std::unique_lock lock(mutex_);
  const auto place = accounts_.insert(accounts_.begin(), account.get());
  lock.unlock();
  return {account.release(), [this, place](Account* closed) {
            const std::unique_ptr<Account> owned(closed);
            const std::lock_guard closing(mutex_);
            accounts_.erase(place);
          }};
}

std::optional<std::vector<Quotas::Account*>> Quotas::WhoMakesRoom(const Resource& resource,
                                                                  Caller asker,
                                                                  int64_t amount) const {
  std::vector<Account*> chosen;
  int64_t missing = resource.share.total() + amount - resource.limit;
  if (missing <= 0) return chosen;
  FairShare rest = resource.share;
  while (missing > 0) {
    const std::optional<Caller> greediest = rest.WhoGivesWay(asker, amount);
    if (!greediest) return std::nullopt;
    const auto newest = std::ranges::find_if(accounts_, [&](Account* each) {
      return each->terms_.caller == greediest && each->terms_.give_way &&
             each->*resource.held > 0 && std::ranges::count(chosen, each) == 0;
    });
    if (newest == accounts_.end()) {
      rest.Add(*greediest, -rest.HeldBy(*greediest));
      continue;
    }
    chosen.push_back(*newest);
    missing -= (*newest)->*resource.held;
    rest.Add(*greediest, -((*newest)->*resource.held));
  }
  return chosen;
}

Lease Quotas::Take(const std::shared_ptr<Account>& account, Resource& resource, int64_t amount,
                   bool is_reply) {
  const Caller caller = account->terms_.caller;
  std::vector<std::function<void(const absl::Status&)>> endings;
  {
    const std::lock_guard lock(mutex_);
    if (account->is_displaced_) return nullptr;
    const int64_t passed = is_reply ? std::min(amount, account->bytes_) : 0;
    const auto displaced = WhoMakesRoom(resource, caller, amount - passed);
    if (!displaced) return nullptr;
    for (Account* each : *displaced) {
      for (Resource* any : {&bytes_, &streams_})
        any->share.Add(each->terms_.caller, -std::exchange(each->*any->held, 0));
      each->is_displaced_ = true;
      endings.push_back(std::exchange(each->terms_.give_way, nullptr));
    }
    resource.share.Add(caller, amount - passed);
    *account.*resource.held += amount - passed;
    account->passed_to_reply_ += passed;
  }
  for (const auto& give_way : endings) {
    ++displaced_calls_;
    give_way(Unavailable(kOverloaded,
                         absl::StrCat("this caller held more than its share of ", resource.flag,
                                      ", so the call gave way to another's")));
  }
  return {account.get(), [this, account, &resource, amount, is_reply](const void* /*account*/) {
            GiveBack(*account, resource, amount, is_reply);
          }};
}

void Quotas::GiveBack(Account& account, Resource& resource, int64_t amount, bool is_reply) {
  const std::lock_guard lock(mutex_);
  if (account.is_displaced_) return;
  if (&resource == &bytes_) {
    // What the reply took from leases that still live goes back to them.
    const int64_t staying =
        is_reply ? account.passed_to_reply_ : std::min(amount, account.passed_to_reply_);
    account.passed_to_reply_ -= staying;
    amount -= staying;
  }
  resource.share.Add(account.terms_.caller, -amount);
  account.*resource.held -= amount;
}

absl::StatusOr<Lease> Quotas::TakeBytes(const std::shared_ptr<Account>& account,
                                        absl::string_view what, int64_t bytes, bool is_reply) {
  const int64_t own = account->terms_.is_stream || is_reply ? 0 : BytesOf(*account);
  if (own + bytes > bytes_.limit) {
    return Exhausted(what, " takes ", bytes, " bytes",
                     own > 0 ? absl::StrCat(" beside the request's other ", own) : "",
                     "; max_host_bytes is ", bytes_.limit);
  }
  if (Lease lease = Take(account, bytes_, bytes, is_reply)) return lease;
  return Unavailable(kOverloaded,
                     absl::StrCat(what, " takes ", bytes, " bytes, and other calls hold ",
                                  this->bytes(), "; max_host_bytes is ", bytes_.limit));
}

absl::StatusOr<Lease> Quotas::Reserve(const std::shared_ptr<Account>& account,
                                      absl::string_view what, int64_t bytes) {
  return TakeBytes(account, what, bytes, /*is_reply=*/false);
}

absl::StatusOr<Lease> Quotas::ReserveReply(const std::shared_ptr<Account>& account, int64_t bytes) {
  return TakeBytes(account, "the reply", bytes, /*is_reply=*/true);
}

absl::StatusOr<Lease> Quotas::OpenStream(const std::shared_ptr<Account>& account) {
  if (Lease lease = Take(account, streams_, 1, /*is_reply=*/false)) return lease;
  return Unavailable(
      kOverloaded, absl::StrCat("too many streams are open; max_streams is ", limits_.max_streams));
}

bool Quotas::Protect(Account& account) {
  const std::lock_guard lock(mutex_);
  account.terms_.give_way = nullptr;
  return !account.is_displaced_;
}

int64_t Quotas::BytesOf(const Account& account) const {
  const std::lock_guard lock(mutex_);
  return account.bytes_;
}

int64_t Quotas::bytes() const {
  const std::lock_guard lock(mutex_);
  return bytes_.share.total();
}

}  // namespace ocula::server
