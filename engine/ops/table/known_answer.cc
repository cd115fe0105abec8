#include "engine/ops/known_images.h"
#include "engine/ops/table/table.h"

namespace ocula::engine::table {

// The multiples of three are kept from a list that counts down, and the lowest of them sorted.
std::vector<KnownAnswer> KnownAnswers() {
  constexpr int kCount = 40'000, kMost = 100;
  const auto list = []<typename T>(T /*type*/, const auto& of_number) {
    return *Tensor::FromVector(
        {kCount}, known::Grid<T>(kCount, 1, [&](int i, int) { return of_number(kCount - 1 - i); }));
  };
  const Tensor keys = list(int64_t{}, std::identity());
  const Tensor flags = list(int32_t{}, [](int number) { return number % 3 == 0; });
  const auto planner = [=](PlanBuilder& plan) {
    const DeviceTensor kept = PlanCompactions(plan, {plan.Upload(flags)})[0];
    const DeviceTensor multiples = PlanGathers(plan, {{kept, {plan.Upload(keys)}}})[0][0];
    plan.Download(PlanSorts(plan, {{multiples, kMost}})[0].keys);
    return absl::OkStatus();
  };
  const auto is_right = [](const std::vector<Tensor>& results) {
    return results[0].ToVector<int>() ==
           known::Grid<int>(kMost, 1, [](int i, int) { return 3 * i; });
  };
  return {{"table", planner, is_right, {"table"}}};
}

}  // namespace ocula::engine::table
