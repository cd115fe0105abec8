#include "engine/pipeline/step.h"

#include "common/status.h"
#include "engine/core/remembering.h"

namespace ocula::engine {

absl::StatusOr<ScaledValues> RememberValues(
    PlanBuilder& plan, const Origin& origin,
    absl::FunctionRef<absl::StatusOr<ScaledValues>()> make) {
  using Note = std::pair<Scale, bool>;  // And whether the last tensor is the chosen scale.
  OCULA_ASSIGN_OR_RETURN(Made made, Remember(plan, origin, [&]() -> absl::StatusOr<Made> {
                           OCULA_ASSIGN_OR_RETURN(const ScaledValues planned, make());
                           Made parts{.note = Note{planned.scale, planned.chosen.has_value()}};
                           for (const Value& value : planned.values)
                             parts.tensors.push_back(value.tensor());
                           if (planned.chosen) parts.tensors.push_back(*planned.chosen);
                           return parts;
                         }));
  const auto [scale, has_chosen] = std::any_cast<Note>(made.note);
  return ScaledValues{{made.tensors.begin(), made.tensors.end() - (has_chosen ? 1 : 0)},
                      scale,
                      has_chosen ? std::optional(made.tensors.back()) : std::nullopt};
}

}  // namespace ocula::engine
