// Tensors reach a device and come back whole, whichever way they travel.
#include "engine/pipeline/run.h"
#include "tests/kernels/rig.h"

namespace ocula::test {
namespace {

using engine::PlanBuilder;

// Either side of what gets a transfer of its own, with rows that do and do not need padding.
const std::vector<Shape>& Shapes() {
  static const std::vector<Shape> shapes = {{0, 5},     {3, 5},       {300'001},    {600, 512},
                                            {600, 513}, {1, 300'001}, {100'000, 3}, {301, 299, 3}};
  return shapes;
}

// The same elements in rows that are `padding` further apart.
Tensor Padded(const Tensor& tensor, int padding) {
  const int64_t stride = tensor.spec().row_bytes() + padding;
  const auto [bytes, owner] = AllocateBytes(tensor.spec().rows() * stride);
  tensor.CopyTo(bytes.data(), stride);
  return Must(Tensor::View(tensor.spec(), bytes, stride, owner));
}

TEST(Transfers, EveryShapeAndStrideInOneBatch) {
  Random random(1);
  std::vector<Tensor> tensors;
  std::vector<engine::Planner> planners;
  for (const Shape& shape : Shapes()) {
    for (const int padding : {0, 15}) {
      const Tensor tensor =
          Padded(tensors.emplace_back(random.Image(ElementType::kUint8, shape)), padding);
      planners.emplace_back([tensor](PlanBuilder& plan) {
        plan.Download(plan.Upload(tensor));
        return absl::OkStatus();
      });
    }
  }
  const auto results = Rig::Shared().RunBatch(planners, Rig::Shared().traits());
  for (size_t i = 0; i < tensors.size(); ++i)
    EXPECT_TRUE(Same(results[i].tensors[0], tensors[i])) << i;
}

TEST(Transfers, AnInputMayBeKeptAndAKeptTensorDownloaded) {
  Random random(2);
  for (const Shape& shape : Shapes()) {
    const Tensor tensor = random.Image(ElementType::kInt16, shape);
    const auto keep = [&](PlanBuilder& plan) {
      const engine::DeviceTensor uploaded = plan.Upload(tensor);
      plan.Download(uploaded);
      plan.Keep(uploaded);
      return absl::OkStatus();
    };
    const engine::JobResult first = Rig::Shared().RunBatch({keep}, Rig::Shared().traits())[0];
    EXPECT_TRUE(Same(first.tensors[0], tensor));
    const auto read = [&](PlanBuilder& plan) {
      plan.Download(plan.Use(first.kept[0]));
      return absl::OkStatus();
    };
    EXPECT_TRUE(Same(Rig::Shared().Run(read)[0], tensor));
  }
}

TEST(Transfers, AnyConstantMayBeKept) {
  const auto keep = [](PlanBuilder& plan) {
    for (const uint8_t value : {7, 8, 9})
      plan.Keep({{ElementType::kUint8, {1}}, plan.Constant(std::vector{value})});
    return absl::OkStatus();
  };
  const engine::JobResult first = Rig::Shared().RunBatch({keep}, Rig::Shared().traits())[0];
  for (int i = 0; i < 3; ++i) {
    const auto read = [&](PlanBuilder& plan) {
      plan.Download(plan.Use(first.kept[i]));
      return absl::OkStatus();
    };
    EXPECT_EQ(Rig::Shared().Run(read)[0].ToVector<int>()[0], 7 + i);
  }
}

TEST(Transfers, WhatTheHostReadsBackStaysOutOfTheDestination) {
  const Tensor tensor = Random(3).Image(ElementType::kUint8, {600, 512});
  const auto planner = [&](PlanBuilder& plan) {
    const engine::DeviceTensor uploaded = plan.Upload(tensor);
    plan.ReadBack(uploaded);
    plan.Download(uploaded);
    return absl::OkStatus();
  };
  engine::Plan plan = Must(engine::MakePlan(planner, Rig::Shared().traits(), {}));
  plan.destination = AllocateBytes(2 * tensor.spec().bytes());
  const std::vector<Tensor> results = Rig::Shared().RunPlan(plan).tensors;
  EXPECT_TRUE(Same(results[0], tensor) && Same(results[1], tensor));
  EXPECT_FALSE(engine::LiesIn(results[0], plan.destination));
  EXPECT_EQ(results[1].row(0), plan.destination.bytes.data());
}

}  // namespace
}  // namespace ocula::test
