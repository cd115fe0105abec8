#include "client/cpp/call.h"
#include "client/cpp/replies.h"
#include "client/cpp/requests.h"
#include "common/wire/report.h"
#include "ocula/client.h"

namespace ocula {

absl::StatusOr<TemplateResult> Client::MatchTemplate(const Input& image, const Input& pattern,
                                                     const TemplateOptions& options,
                                                     const std::optional<Input>& mask) const {
  const wire::ZeroCopy<v1::MatchTemplateRequest> request;
  WriteInput(image, request, *request->mutable_image());
  WriteInput(pattern, request, *request->mutable_template_());
  if (mask) WriteInput(*mask, request, *request->mutable_mask());
  WriteOptions(options, request, *request->mutable_options());
  OCULA_ASSIGN_OR_RETURN(const auto reply, Call<v1::MatchTemplateResponse>(
                                               *channel_, "MatchTemplate", request, timeout_));
  TemplateResult result{wire::ReadReport(reply->report())};
  OCULA_ASSIGN_OR_RETURN(result.scores, ViewResult(reply->scores(), reply));
  OCULA_ASSIGN_OR_RETURN(result.boxes, ViewResult(reply->boxes(), reply));
  OCULA_ASSIGN_OR_RETURN(result.positions, ViewResult(reply->positions(), reply));
  OCULA_ASSIGN_OR_RETURN(result.poses, ViewResult(reply->poses(), reply));
  return result;
}

}  // namespace ocula
