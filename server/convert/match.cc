#include "common/wire/enum.h"
#include "common/wire/tensor.h"
#include "engine/ops/planners.h"
#include "ocula/v1/match.pb.h"
#include "server/convert/conversions.h"

namespace ocula::server {
namespace {

template <typename T>
void WriteList(std::vector<T> values, size_t count, v1::Tensor& message) {
  values.resize(count);
  wire::WriteTensor(*Tensor::FromVector({static_cast<int64_t>(count)}, std::move(values)), message);
}

// The engine gives every query the same number of places. The reply has only the filled ones.
void WriteMatches(const std::vector<Tensor>& results, int64_t query_count, v1::Matches& message) {
  std::vector<int32_t> images = results[0].ToVector<int32_t>();
  std::vector<int32_t> rows = results[1].ToVector<int32_t>();
  std::vector<float> distances = results[2].ToVector<float>();
  std::vector<int32_t> queries(rows.size());
  size_t count = 0;
  for (size_t place = 0; place < rows.size(); ++place) {
    if (rows[place] < 0) continue;
    queries[count] = static_cast<int32_t>(place / (rows.size() / query_count));
    images[count] = images[place];
    rows[count] = rows[place];
    distances[count++] = distances[place];
  }
  WriteList(std::move(queries), count, *message.mutable_query());
  WriteList(std::move(images), count, *message.mutable_image());
  WriteList(std::move(rows), count, *message.mutable_row());
  WriteList(std::move(distances), count, *message.mutable_distance());
}

}  // namespace

absl::StatusOr<Conversion> ConvertMatch(const std::shared_ptr<const v1::MatchRequest>& request) {
  OCULA_ASSIGN_OR_RETURN(const Tensor query, wire::ViewTensor(request->query(), "query", request));
  std::vector<Tensor> train;
  for (const v1::Tensor& image : request->train()) {
    const std::string field = absl::StrCat("train[", train.size(), "]");
    OCULA_ASSIGN_OR_RETURN(train.emplace_back(), wire::ViewTensor(image, field, request));
  }
  MatchOptions options;
  if (request->options().has_k()) options.k = request->options().k();
  OCULA_RETURN_IF_ERROR(wire::ReadEnum(request->options().norm(), "options.norm", options.norm));
  return MakeConversion<v1::MatchResponse>(
      engine::MatchPlanner(query, std::move(train), options),
      [count = query.spec().rows()](const std::vector<Tensor>& results,
                                    v1::MatchResponse& response) {
        WriteMatches(results, count, *response.mutable_matches());
      });
}

}  // namespace ocula::server
