#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "ocula/results.h"

namespace ocula {

class MessageStream;

// The matches within pairs of stored images. Collection::MatchPairs() makes one. Only Cancel() is
// thread-safe. Destroying it cancels it.
class PairStream {
 public:
  PairStream(std::unique_ptr<MessageStream> stream, int64_t start);
  PairStream(PairStream&&) noexcept;
  PairStream& operator=(PairStream&&) noexcept;
  ~PairStream();

  // The next pair, or nothing after the last. An error has ended the stream.
  absl::StatusOr<std::optional<PairMatches>> Next();

  // Every pair before this position has been returned, or left out. To resume, give it as `start`.
  int64_t position() const { return unread_.empty() ? answered_ : position_; }
  // How the latest few pairs ran.
  const Report& report() const { return report_; }

  // Makes a Next() that is waiting return at once.
  void Cancel();

 private:
  std::unique_ptr<MessageStream> stream_;
  std::deque<PairMatches> unread_;
  int64_t position_;
  int64_t answered_;
  Report report_;
};

}  // namespace ocula
