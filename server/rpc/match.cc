#include "server/rpc/match.h"

#include <future>

#include "common/status.h"
#include "ocula/v1/match.pb.h"
#include "server/rpc/typed_route.h"

namespace ocula::server {
namespace {

Caller CallerOf(const std::shared_ptr<Call>& call) {
  return {call->deadline(), [call] { return call->cancelled(); }};
}

absl::Status WriteAndWait(Call& call, const Message& message, absl::Duration idle_timeout) {
  const auto promise = std::make_shared<std::promise<bool>>();
  std::future<bool> written = promise->get_future();
  call.Write(message, [promise](bool ok) { promise->set_value(ok); });
  // A status cannot pass a reply that the caller will not read.
  if (written.wait_for(absl::ToChronoNanoseconds(idle_timeout)) == std::future_status::timeout)
    call.Cancel();
  return written.get() ? absl::OkStatus() : absl::CancelledError();
}

}  // namespace

Route MatchRoute(Searches& searches, std::function<void(const Report&)> record) {
  return TypedRoute<v1::MatchRequest>(
      "Match", [&searches, record = std::move(record)](const std::shared_ptr<Call>& call,
                                                       const auto& request) {
        OCULA_ASSIGN_OR_RETURN(MatchCall match, ReadMatchCall(request));
        // The transport keeps the route, and so `record`, until every call is gone.
        searches.Submit(std::move(match), CallerOf(call),
                        [call, &record](absl::StatusOr<MatchOutcome> outcome) {
                          if (!outcome.ok()) return call->Finish(outcome.status());
                          // The collection's next pass waits for this thread.
                          call->Post([call, &record, done = *std::move(outcome)] {
                            record(done.report);
                            v1::MatchResponse response;
                            WriteMatchOutcome(done, response);
                            call->Reply(response);
                          });
                        });
        return absl::OkStatus();
      });
}

Route MatchPairsRoute(Searches& searches, engine::TaskPool& pool, absl::Duration idle_timeout,
                      std::function<void(const Report&)> record) {
  const auto stream = [&searches, idle_timeout, record = std::move(record)](
                          const std::shared_ptr<Call>& call, const v1::MatchPairsRequest& request) {
    OCULA_ASSIGN_OR_RETURN(const MatchPairsOptions options, ReadPairsOptions(request));
    return searches.MatchPairs(request.collection(), options, CallerOf(call),
                               [&](const engine::PairResults& results) {
                                 record(results.report);
                                 v1::MatchPairsResponse response;
                                 WritePairResults(results, response);
                                 return WriteAndWait(*call, response, idle_timeout);
                               });
  };
  return TypedRoute<v1::MatchPairsRequest>(
      "MatchPairs", [&pool, stream](const std::shared_ptr<Call>& call, const auto& request) {
        if (pool.Submit([stream, call, request] { call->Finish(stream(call, *request)); }))
          return absl::OkStatus();
        return Unavailable(kOverloaded, "too many MatchPairs calls are running");
      });
}

}  // namespace ocula::server
