#include "ocula/pair_stream.h"

#include "client/cpp/call.h"
#include "client/cpp/replies.h"
#include "common/status.h"
#include "common/wire/report.h"

namespace ocula {

PairStream::PairStream(std::unique_ptr<MessageStream> stream, int64_t start)
    : stream_(std::move(stream)), position_(start), answered_(start) {}
PairStream::PairStream(PairStream&&) noexcept = default;
PairStream& PairStream::operator=(PairStream&&) noexcept = default;
PairStream::~PairStream() = default;

void PairStream::Cancel() { stream_->Cancel(); }

absl::StatusOr<std::optional<PairMatches>> PairStream::Next() {
  while (unread_.empty()) {
    OCULA_ASSIGN_OR_RETURN(const auto response, Read<v1::MatchPairsResponse>(*stream_));
    if (!response) return std::optional<PairMatches>();
    for (const v1::PairMatches& pair : response->pairs()) {
      PairMatches read{.position = pair.position(),
                       .images = {pair.query_image(), pair.train_image()},
                       .match_count = pair.match_count(),
                       .geometry = {ReadMatrix(pair.matrix()), pair.inlier_count(),
                                    ReadMatrix(pair.plane()), pair.plane_count()}};
      if (pair.has_matches()) {
        OCULA_ASSIGN_OR_RETURN(read.matches, ReadMatches(pair.matches(), response));
      }
      OCULA_ASSIGN_OR_RETURN(const Tensor inliers, ViewResult(pair.inliers(), response));
      read.inliers = inliers.ToVector<uint8_t>();
      unread_.push_back(std::move(read));
    }
    answered_ = response->next_position();
    report_ = wire::ReadReport(response->report());
  }
  PairMatches pair = std::move(unread_.front());
  unread_.pop_front();
  position_ = pair.position + 1;
  return pair;
}

}  // namespace ocula
