#include "common/wire/cascade.h"

#include "absl/strings/escaping.h"
#include "common/wire/content_hash.h"
#include "engine/ops/cascade/step.h"
#include "server/convert/conversions.h"

namespace ocula::server {
namespace {

// No valid cascade is this large, and copying one to find its fault would take many times as much.
constexpr size_t kMaxCascadeBytes = 8 << 20;

using engine::cascade::CheckedCascade;
using SharedCascade = std::shared_ptr<const CheckedCascade>;

absl::StatusOr<SharedCascade> FindCascade(const std::string& hash, const Services& services) {
  if (hash.size() != wire::kHashBytes)
    return Invalid("cascade_hash has ", hash.size(), " bytes; it must have ", wire::kHashBytes);
  if (SharedCascade cascade =
          services.cache->Find<CheckedCascade>(services.caller, "cascade" + hash))
    return cascade;
  return WithReason(
      absl::NotFoundError(absl::StrCat("cascade_hash is ", absl::BytesToHexString(hash),
                                       ", which this server does not have; send the cascade")),
      kUnknownCascade);
}

absl::StatusOr<SharedCascade> KeepCascade(const v1::Cascade& message, const Services& services) {
  if (const size_t bytes = message.ByteSizeLong(); bytes > kMaxCascadeBytes)
    return Invalid("cascade has ", bytes, " bytes; it may have ", kMaxCascadeBytes);
  const CascadeModel model = wire::ReadCascade(message);
  const std::string hash = wire::HashOf(model);
  if (auto known = FindCascade(hash, services); known.ok()) return known;
  OCULA_ASSIGN_OR_RETURN(CheckedCascade checked, CheckedCascade::From(model));
  auto cascade = std::make_shared<const CheckedCascade>(std::move(checked));
  services.cache->Add(services.caller, "cascade" + hash, cascade, cascade->bytes());
  return cascade;
}

absl::StatusOr<SharedCascade> CascadeOf(const v1::DetectRequest& request,
                                        const Services& services) {
  if (request.has_cascade()) return KeepCascade(request.cascade(), services);
  if (request.has_cascade_hash()) return FindCascade(request.cascade_hash(), services);
  return Invalid("cascade and cascade_hash are both unset; one is required");
}

absl::StatusOr<engine::Step> ReadDetectStep(const v1::DetectRequest& request,
                                            const Sources& sources) {
  OCULA_ASSIGN_OR_RETURN(engine::Operand image, sources.Operand(request.image(), "image"));
  OCULA_ASSIGN_OR_RETURN(const auto options, sources.Read<DetectOptions>(request.options()));
  OCULA_ASSIGN_OR_RETURN(const SharedCascade cascade, CascadeOf(request, sources.services()));
  return engine::cascade::DetectStep(std::move(image), cascade, options);
}

}  // namespace

void RegisterDetect(Registry& registry) {
  AddOneStep<v1::DetectResponse>(registry, "detect", "Detect", ReaderOf(ReadDetectStep));
  registry.AddChecks(engine::cascade::KnownAnswers());
}

}  // namespace ocula::server
