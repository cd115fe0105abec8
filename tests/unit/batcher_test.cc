#include "engine/schedule/batcher.h"

#include "tests/support/support.h"

namespace ocula::test {
namespace {

using engine::Batcher;
using engine::Clock;

// The fake clock. Each job arrives at a second of its own, which then names it.
Clock::time_point At(int second) { return Clock::time_point(std::chrono::seconds(second)); }

engine::PlannedJob Arrival(int second, const std::string& signature, int64_t bytes = 1,
                           engine::Job job = {}) {
  return {std::move(job), {.workspace_bytes = bytes, .signature = signature}, At(second)};
}

using Seconds = std::vector<int64_t>;

Seconds Arrivals(const std::vector<engine::PlannedJob>& jobs) {
  Seconds seconds;
  for (const engine::PlannedJob& job : jobs)
    seconds.push_back((job.arrival - At(0)) / std::chrono::seconds(1));
  return seconds;
}

TEST(Batcher, ALoneJobLeavesTheInstantItArrives) {
  Batcher batcher({});
  EXPECT_EQ(Arrivals(batcher.Take(At(0)).batch), Seconds{});
  batcher.Add(Arrival(1, "a"));
  EXPECT_EQ(Arrivals(batcher.Take(At(1)).batch), Seconds{1});
  EXPECT_EQ(batcher.size(), 0);
}

TEST(Batcher, CompatibleJobsGatherAndTheOldestGoesFirst) {
  Batcher batcher({});
  int second = 0;
  for (const char* signature : {"a", "b", "a", "c", "b", "a"})
    batcher.Add(Arrival(++second, signature));
  EXPECT_EQ(Arrivals(batcher.Take(At(7)).batch), (Seconds{1, 3, 6}));
  batcher.Add(Arrival(8, "a"));
  EXPECT_EQ(Arrivals(batcher.Take(At(9)).batch), (Seconds{2, 5}));
  EXPECT_EQ(Arrivals(batcher.Take(At(9)).batch), Seconds{4});
  EXPECT_EQ(Arrivals(batcher.Take(At(9)).batch), Seconds{8});
}

TEST(Batcher, BatchesAreBoundedInCountAndBytes) {
  Batcher batcher({.max_batch_size = 3, .max_batch_bytes = 100});
  int second = 0;
  for (const int bytes : {10, 500, 10, 10, 10, 95}) batcher.Add(Arrival(++second, "a", bytes));
  EXPECT_EQ(Arrivals(batcher.Take(At(9)).batch), (Seconds{1, 3, 4}));
  EXPECT_EQ(Arrivals(batcher.Take(At(9)).batch), Seconds{2});
  EXPECT_EQ(Arrivals(batcher.Take(At(9)).batch), Seconds{5});
  EXPECT_EQ(Arrivals(batcher.Take(At(9)).batch), Seconds{6});
}

TEST(Batcher, LongJobsRunAloneAndShortOnesPassThem) {
  Batcher batcher({.slice_time = absl::Milliseconds(10)});
  int second = 0;
  for (const int milliseconds : {21, 500, 8, 8, 8, 4}) {
    engine::PlannedJob job = Arrival(++second, "a");
    job.estimate = absl::Milliseconds(milliseconds);
    batcher.Add(std::move(job));
  }
  const Batcher::Taken first = batcher.Take(At(9));
  EXPECT_TRUE(first.is_long && Arrivals(first.batch) == Seconds{1});
  const Batcher::Taken passing = batcher.Take(At(9), false);
  EXPECT_FALSE(passing.is_long);
  EXPECT_EQ(Arrivals(passing.batch), (Seconds{3, 4, 6}));
  EXPECT_EQ(Arrivals(batcher.Take(At(9), false).batch), Seconds{5});
  EXPECT_FALSE(batcher.CanTake(false));
  EXPECT_EQ(Arrivals(batcher.Take(At(9)).batch), Seconds{2});
}

TEST(Batcher, ExpiredAndCancelledJobsNeverRun) {
  Batcher batcher({.max_queue_size = 3});
  batcher.Add(Arrival(1, "a", 1, {.deadline = At(5)}));
  batcher.Add(Arrival(2, "b", 1, {.deadline = At(6)}));
  EXPECT_FALSE(batcher.full());
  batcher.Add(Arrival(3, "b", 1, {.is_cancelled = [] { return true; }}));
  EXPECT_TRUE(batcher.full());
  const Batcher::Taken taken = batcher.Take(At(5));
  EXPECT_EQ(Arrivals(taken.batch), Seconds{2});
  EXPECT_EQ(Arrivals(taken.abandoned), (Seconds{1, 3}));
}

}  // namespace
}  // namespace ocula::test
