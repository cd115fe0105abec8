#include "engine/search/segment_cache.h"

#include <atomic>
#include <thread>

#include "tests/support/support.h"
#include "tests/unit/fake_device.h"

namespace ocula::test {
namespace {

using engine::SegmentCache;

class SegmentCacheTest : public testing::Test, public FakeDevice {
 protected:
  static constexpr int kBudget = 3;

  SegmentCacheTest() {
    for (int image = 0; image < 8; ++image) {
      segments_.push_back(
          std::make_shared<const engine::Segment>(std::vector<engine::Piece>{{image, 0, 1}}));
    }
  }

  // Each segment takes one byte of a device that has `room_`.
  absl::StatusOr<SegmentCache::Lease> Acquire(const std::vector<int>& indices) {
    std::vector<SegmentCache::Wanted> wanted;
    wanted.reserve(indices.size());
    for (const int index : indices) wanted.push_back({segments_[index], 0, 1});
    return cache_.Acquire(
        *this, wanted,
        [this](const engine::Segment& segment) -> absl::StatusOr<engine::ResidentTensor> {
          const auto free = [this](const engine::ResidentBlock* block) {
            delete block;
            --held_;
          };
          const int held = ++held_;
          const std::shared_ptr<const engine::ResidentBlock> block(
              new engine::ResidentBlock{this, segment.pieces()[0].image, generation()}, free);
          EXPECT_LE(held, kBudget);
          if (held > room_) return engine::NoResidentRoom("full");
          ++loads_;
          return engine::ResidentTensor{{}, block};
        });
  }

  std::atomic<int> held_ = 0;
  std::atomic<int> loads_ = 0;
  int room_ = kBudget;
  std::vector<std::shared_ptr<const engine::Segment>> segments_;
  SegmentCache cache_{kBudget};
};

TEST_F(SegmentCacheTest, EvictsTheLeastRecentlyUsedThatIsNotLeased) {
  const auto leased = Must(Acquire({0}));
  for (const int index : {1, 2, 1, 3, 1, 0}) Must(Acquire({index}));
  EXPECT_EQ(loads_, 4);
  Must(Acquire({2}));
  EXPECT_EQ(loads_, 5);
}

TEST_F(SegmentCacheTest, FreesWhatNoLayoutHas) {
  Must(Acquire({0, 1}));
  segments_[0] = nullptr;
  cache_.Sweep();
  EXPECT_EQ(held_, 1);
}

TEST_F(SegmentCacheTest, LoadsAgainWhatARebuildLost) {
  Must(Acquire({0}));
  ASSERT_TRUE(Rebuild().ok());
  EXPECT_FALSE(IsLost(*Must(Acquire({0}))->back().block));
  EXPECT_EQ(loads_, 2);
}

TEST_F(SegmentCacheTest, MakesRoomWhenOthersHaveTakenTheDevicesMemory) {
  Must(Acquire({0, 1}));
  room_ = 2;
  Must(Acquire({2}));
  room_ = 1;
  EXPECT_TRUE(absl::IsUnavailable(Acquire({3, 4}).status()));
  room_ = 2;
  EXPECT_EQ(Must(Acquire({3, 4}))->back().block->offset, 4);
}

TEST_F(SegmentCacheTest, SearchesThatDoNotFitTogetherTakeTurns) {
  std::vector<std::jthread> threads;
  threads.reserve(6);
  for (int seed = 0; seed < 6; ++seed) {
    threads.emplace_back([this, seed] {
      Random random(seed);
      for (int i = 0; i < 300; ++i) {
        const int first = random.Between(0, 5);
        std::vector<int> indices = {first, first + 1, first + 2};
        indices.resize(random.Between(1, kBudget));
        EXPECT_EQ(Must(Acquire(indices))->back().block->offset, indices.back());
      }
    });
  }
}

}  // namespace
}  // namespace ocula::test
