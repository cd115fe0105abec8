#include "server/collections/match_routes.h"

#include "common/status.h"
#include "ocula/v1/match.pb.h"
#include "server/convert/match.h"
#include "server/rpc/reply_writer.h"
#include "server/rpc/typed_route.h"

namespace ocula::server {

ServiceRoute MatchRoute(Searches& searches, TensorIo& tensor_io,
                        std::function<void(const Report&)> record) {
  ServiceRoute route = TypedRoute<v1::MatchRequest>(
      "Match", tensor_io,
      [&searches, record = std::move(record)](const std::shared_ptr<AdmittedCall>& call,
                                              const auto& request, const Delivery& delivery) {
        OCULA_ASSIGN_OR_RETURN(MatchCall match, ReadMatchCall(request));
        // The transport keeps the route, and so `record`, until every call is gone.
        searches.Submit(
            std::move(match), call->context(),
            [call, delivery, &record](absl::StatusOr<MatchOutcome> outcome) {
              if (!outcome.ok()) return call->Finish(outcome.status());
              // The collection's next pass waits for this thread.
              call->Post([call, delivery, &record, done = *std::move(outcome)]() mutable {
                record(done.report);
                std::vector<Lease> reserved = std::move(done.reserved);
                delivery.Reply(call, MatchReply(std::move(done)), std::move(reserved));
              });
            });
        return absl::OkStatus();
      });
  route.is_full_for = std::bind_front(&Searches::IsFullFor, &searches);
  return route;
}

ServiceRoute MatchPairsRoute(Searches& searches, TensorIo& tensor_io, engine::TaskPool& pool,
                             absl::Duration idle_timeout,
                             std::function<void(const Report&)> record) {
  const auto stream = [&searches, record = std::move(record)](
                          const std::shared_ptr<AdmittedCall>& call,
                          const wire::ZeroCopy<v1::MatchPairsRequest>& request,
                          ReplyWriter& writer) {
    OCULA_ASSIGN_OR_RETURN(const MatchPairsOptions options, ReadPairsOptions(request));
    const auto deliver = [&](engine::PairResults results) {
      record(results.report);
      return writer.Write(PairsReply(std::move(results)));
    };
    return searches.MatchPairs(request->collection(), options, call->context(), deliver);
  };
  return BlockingStreamRoute<v1::MatchPairsRequest>("MatchPairs", tensor_io, pool, idle_timeout,
                                                    stream);
}

}  // namespace ocula::server
