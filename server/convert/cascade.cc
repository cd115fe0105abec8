#include "common/wire/cascade.h"

#include "absl/strings/escaping.h"
#include "engine/ops/cascade/step.h"
#include "server/convert/conversions.h"

namespace ocula::server {
namespace {

// No valid cascade is this large, and copying one to find its fault would take many times as much.
constexpr size_t kMaxCascadeBytes = 8 << 20;

absl::StatusOr<CascadeCache::Entry> FindCascade(const std::string& hash, CascadeCache& cache) {
  if (hash.size() != wire::kCascadeHashBytes)
    return Invalid("cascade_hash has ", hash.size(), " bytes; it must have ",
                   wire::kCascadeHashBytes);
  if (CascadeCache::Entry cascade = cache.Find(hash)) return cascade;
  return WithReason(
      absl::NotFoundError(absl::StrCat("cascade_hash is ", absl::BytesToHexString(hash),
                                       ", which this server does not have; send the cascade")),
      kUnknownCascade);
}

absl::StatusOr<CascadeCache::Entry> KeepCascade(const v1::Cascade& message, CascadeCache& cache) {
  if (const size_t bytes = message.ByteSizeLong(); bytes > kMaxCascadeBytes)
    return Invalid("cascade has ", bytes, " bytes; it may have ", kMaxCascadeBytes);
  const CascadeModel model = wire::ReadCascade(message);
  const std::string hash = wire::HashOf(model);
  if (CascadeCache::Entry known = cache.Find(hash)) return known;
  OCULA_ASSIGN_OR_RETURN(engine::cascade::CheckedCascade checked,
                         engine::cascade::CheckedCascade::From(model));
  auto cascade = std::make_shared<const engine::cascade::CheckedCascade>(std::move(checked));
  cache.Add(hash, cascade);
  return cascade;
}

absl::StatusOr<CascadeCache::Entry> CascadeOf(const v1::DetectRequest& request,
                                              CascadeCache& cache) {
  if (request.has_cascade()) return KeepCascade(request.cascade(), cache);
  if (request.has_cascade_hash()) return FindCascade(request.cascade_hash(), cache);
  return Invalid("cascade and cascade_hash are both unset; one is required");
}

absl::StatusOr<engine::Step> ReadDetectStep(const v1::DetectRequest& request,
                                            const Sources& sources) {
  OCULA_ASSIGN_OR_RETURN(engine::Operand image, sources.Operand(request.image(), "image"));
  OCULA_ASSIGN_OR_RETURN(const auto options, sources.Read<DetectOptions>(request.options()));
  OCULA_ASSIGN_OR_RETURN(const CascadeCache::Entry cascade,
                         CascadeOf(request, *sources.services().cascades));
  return engine::cascade::DetectStep(std::move(image), cascade, options);
}

}  // namespace

void RegisterDetect(Registry& registry) {
  AddOneStep<v1::DetectResponse>(registry, "detect", "Detect", ReaderOf(ReadDetectStep));
  registry.AddChecks(engine::cascade::KnownAnswers());
}

}  // namespace ocula::server
