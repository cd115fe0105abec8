#include "client/cpp/resends.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <set>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/time/clock.h"
#include "common/wire/content_hash.h"
#include "ocula/error_reason.h"

namespace ocula {
namespace {

constexpr int kMostResends = 32;

struct Misses {
  uint32_t tag = 0;
  int16_t count = 0;
  int16_t due = 0;
};

// Hashes that share a place push each other out. That, like a race, only shifts a send.
template <typename Change>
Misses Exchange(absl::string_view hash, Change change) {
  static std::array<std::atomic<Misses>, 1024> table;
  const size_t key = std::hash<std::string_view>()({hash.data(), hash.size()});
  std::atomic<Misses>& place = table[key % table.size()];
  const Misses fresh{.tag = static_cast<uint32_t>(key / table.size())}, found = place;
  const Misses old = found.tag == fresh.tag ? found : fresh;
  place = change(old);
  return old;
}

}  // namespace

bool TakeResend(absl::string_view hash) {
  const auto take = [](Misses old) {
    return Misses{old.tag, old.count, static_cast<int16_t>(std::max(old.due - 1, 0))};
  };
  return Exchange(hash, take).due > 0;
}

void NoteIfMissed(absl::string_view hash, const absl::Status& status) {
  if (!absl::StrContains(status.message(), absl::BytesToHexString(hash))) return;
  Exchange(hash, [](Misses old) {
    return Misses{old.tag, static_cast<int16_t>(std::min(old.count + 1, kMostResends)), old.count};
  });
}

absl::StatusOr<wire::ZeroCopyMessage> CallByHashes(const Channel& channel,
                                                   const std::string& method,
                                                   const wire::ZeroCopyMessage& request,
                                                   const wire::Message& reply_prototype,
                                                   absl::Duration timeout) {
  const auto has_hash = [](const v1::Tensor* tensor) { return !tensor->hash().empty(); };
  if (std::ranges::none_of(wire::TensorsOf(request.message()), has_hash))
    return channel.Call(method, request, reply_prototype, timeout);

  const absl::Time deadline = absl::Now() + timeout;
  const wire::ZeroCopyMessage brief = request.Fork();
  std::set<std::string> withheld;
  for (v1::Tensor* tensor : wire::TensorsOf(brief.message())) {
    if (!has_hash(tensor) || !tensor->has_data() || TakeResend(tensor->hash())) continue;
    const std::string& hash = *withheld.insert(tensor->hash()).first;
    tensor->Clear();
    tensor->set_hash(hash);
  }
  absl::StatusOr<wire::ZeroCopyMessage> reply =
      channel.Call(method, brief, reply_prototype, timeout);
  if (ReasonOf(reply.status()) != wire::kUnknownTensor) return reply;
  for (const std::string& hash : withheld) NoteIfMissed(hash, reply.status());
  return channel.Call(method, request, reply_prototype, deadline - absl::Now());
}

}  // namespace ocula
