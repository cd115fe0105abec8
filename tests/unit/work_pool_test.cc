#include "engine/schedule/work_pool.h"

#include <semaphore>

#include "tests/support/support.h"

namespace ocula::test {
namespace {

using Batches = std::vector<std::vector<int>>;

// Negative items hold their thread until the test ends.
class WorkPoolTest : public testing::Test {
 protected:
  void Start(const engine::PoolLimits& limits) {
    pool_ = std::make_unique<engine::WorkPool<int>>(
        limits,
        [this](const std::vector<int>& items) {
          if (const std::lock_guard lock(mutex_); items[0] >= 0) batches_.push_back(items);
          started_.release();
          if (items[0] < 0) may_finish_.acquire();
        },
        [this](int item, const absl::Status& /*cause*/) { refused_.push_back(item); });
  }

  void Run(int item, const std::string& key) {
    pool_->Submit({}, item, key);
    started_.acquire();
  }

  Batches Finish() {
    may_finish_.release(10);
    pool_.reset();
    return batches_;
  }

  std::counting_semaphore<> started_{0};
  std::counting_semaphore<> may_finish_{0};
  std::mutex mutex_;
  Batches batches_;
  std::vector<int> refused_;
  std::unique_ptr<engine::WorkPool<int>> pool_;
};

TEST_F(WorkPoolTest, WhatArrivesDuringAKeysBatchMakesTheNextAndHoldsNobodyElseUp) {
  Start({.threads = 4, .max_waiting = 10, .max_together = 3});
  Run(-1, "a");
  for (const int item : {1, 2}) pool_->Submit({}, item, "a");
  Run(5, "b");
  Run(6, "");
  EXPECT_EQ(Finish(), (Batches{{5}, {6}, {1, 2}}));
}

TEST_F(WorkPoolTest, OneFullBatchMayOverlapTheOneBeforeIt) {
  Start({.threads = 4, .max_waiting = 10, .max_together = 2});
  Run(-1, "a");
  pool_->Submit({}, -2, "a");
  Run(-3, "a");
  for (const int item : {1, 2}) pool_->Submit({}, item, "a");
  Run(3, "b");
  EXPECT_EQ(Finish(), (Batches{{3}, {1, 2}}));
}

TEST_F(WorkPoolTest, ItemsWithoutAKeyRunAloneAndAFullPoolRefuses) {
  Start({.threads = 1, .max_waiting = 2, .max_together = 3});
  Run(-1, "");
  for (const int item : {1, 2, 3}) pool_->Submit({}, item);
  EXPECT_THAT(refused_, testing::ElementsAre(3));
  EXPECT_EQ(Finish(), (Batches{{1}, {2}}));
}

TEST_F(WorkPoolTest, AnotherCallerTakesAPlaceAndASpareThread) {
  Start({.threads = 1, .max_waiting = 2});
  Run(-1, "");
  for (const int item : {1, 2}) pool_->Submit({}, item);
  pool_->Submit(Caller{7}, 3);
  started_.acquire();
  EXPECT_THAT(refused_, testing::ElementsAre(2));
  EXPECT_EQ(Finish(), (Batches{{3}, {1}}));
}

TEST(TaskPool, ATaskThatRunsOutOfMemoryIsRefused) {
  absl::Status cause;
  engine::TaskPool({}).Submit(
      {}, {[] { throw std::bad_alloc(); }, [&](const absl::Status& refusal) { cause = refusal; }});
  EXPECT_EQ(ReasonOf(cause), kOverloaded);
}

}  // namespace
}  // namespace ocula::test
