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
    pool_ = std::make_unique<engine::WorkPool<int>>(limits, [this](const std::vector<int>& items) {
      if (const std::lock_guard lock(mutex_); items[0] >= 0) batches_.push_back(items);
      started_.release();
      if (items[0] < 0) may_finish_.acquire();
    });
  }

  void Run(int item, const std::string& key) {
    ASSERT_TRUE(pool_->Submit(item, key));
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
  std::unique_ptr<engine::WorkPool<int>> pool_;
};

TEST_F(WorkPoolTest, WhatArrivesDuringAKeysBatchMakesTheNextAndHoldsNobodyElseUp) {
  Start({.threads = 4, .max_waiting = 10, .max_together = 3});
  Run(-1, "a");
  for (const int item : {1, 2}) ASSERT_TRUE(pool_->Submit(item, "a"));
  Run(5, "b");
  Run(6, "");
  EXPECT_EQ(Finish(), (Batches{{5}, {6}, {1, 2}}));
}

TEST_F(WorkPoolTest, OneFullBatchMayOverlapTheOneBeforeIt) {
  Start({.threads = 4, .max_waiting = 10, .max_together = 2});
  Run(-1, "a");
  ASSERT_TRUE(pool_->Submit(-2, "a"));
  Run(-3, "a");
  for (const int item : {1, 2}) ASSERT_TRUE(pool_->Submit(item, "a"));
  Run(3, "b");
  EXPECT_EQ(Finish(), (Batches{{3}, {1, 2}}));
}

TEST_F(WorkPoolTest, ItemsWithoutAKeyRunAloneAndAFullPoolRefuses) {
  Start({.threads = 1, .max_waiting = 2, .max_together = 3});
  Run(-1, "");
  EXPECT_TRUE(pool_->Submit(1) && pool_->Submit(2));
  EXPECT_FALSE(pool_->Submit(3));
  EXPECT_EQ(Finish(), (Batches{{1}, {2}}));
}

}  // namespace
}  // namespace ocula::test
