#include "client/cpp/call.h"
#include "client/cpp/replies.h"
#include "client/cpp/requests.h"
#include "common/wire/report.h"
#include "ocula/client.h"

namespace ocula {

absl::StatusOr<ComponentsResult> Client::Components(const Input& mask,
                                                    const ComponentOptions& options,
                                                    const std::optional<Input>& image) const {
  const wire::ZeroCopy<v1::ComponentsRequest> request;
  WriteInput(mask, request, *request->mutable_mask());
  if (image) WriteInput(*image, request, *request->mutable_image());
  WriteOptions(options, request, *request->mutable_options());
  OCULA_ASSIGN_OR_RETURN(const auto reply,
                         Call<v1::ComponentsResponse>(*channel_, "Components", request, timeout_));
  ComponentsResult result{wire::ReadReport(reply->report())};
  OCULA_ASSIGN_OR_RETURN(const Tensor count, ViewResult(reply->count(), reply));
  if (!count.empty()) result.count = count.ToVector<int>().front();
  OCULA_ASSIGN_OR_RETURN(result.stats, ViewResult(reply->stats(), reply));
  OCULA_ASSIGN_OR_RETURN(result.labels, ViewResult(reply->labels(), reply));
  OCULA_ASSIGN_OR_RETURN(result.filtered, ViewResult(reply->filtered(), reply));
  return result;
}

}  // namespace ocula
