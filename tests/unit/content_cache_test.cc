#include "engine/core/content_cache.h"

#include "tests/support/support.h"

namespace ocula::test {
namespace {

class ContentCacheTest : public testing::Test {
 protected:
  void Add(Caller owner, const std::string& name, int64_t megabytes = 1) {
    cache_.Add(owner, name, std::make_shared<const std::string>(name), megabytes * 1'000'000, now_);
  }
  // It counts as a use of each.
  std::string Held(Caller owner) {
    std::string names;
    for (const char* name : {"a", "b", "c", "d", "e"}) {
      if (const auto found = cache_.Find<std::string>(owner, name, now_)) names += *found;
    }
    return names;
  }

  const Caller first_{1}, second_{2};
  engine::ContentCache::Time now_;
  engine::ContentCache cache_{4'100'000};
};

TEST_F(ContentCacheTest, DropsWhatWasUsedLongestAgo) {
  for (const char* name : {"a", "b", "c", "d"}) Add(first_, name);
  EXPECT_NE(cache_.Find<std::string>(first_, "a", now_), nullptr);
  Add(first_, "e");
  EXPECT_EQ(Held(first_), "acde");
  Add(first_, "b", 3);
  EXPECT_EQ(Held(first_), "acde");
}

TEST_F(ContentCacheTest, GivesNothingToAnotherCallerOrAsAnotherType) {
  Add(first_, "a");
  EXPECT_EQ(Held(second_), "");
  EXPECT_EQ(cache_.Find<int>(first_, "a"), nullptr);
}

TEST_F(ContentCacheTest, AGreedyCallerDisplacesOnlyItselfAndWhatIsStale) {
  Add(first_, "a");
  for (const char* name : {"a", "b", "c", "d"}) Add(second_, name);
  EXPECT_EQ(Held(first_), "a");
  Add(first_, "b");
  EXPECT_EQ(Held(second_), "cd");
  now_ += 2 * engine::ContentCache::kStaleAfter;
  Held(second_);
  Add(second_, "e");
  EXPECT_EQ(Held(second_) + Held(first_), "cdeb");
}

TEST_F(ContentCacheTest, ForgetsWhatNobodyUses) {
  Add(first_, "a");
  now_ += engine::ContentCache::kLife;
  Add(first_, "b");
  cache_.DropExpired(now_ + std::chrono::seconds(1));
  EXPECT_EQ(Held(first_), "b");
}

}  // namespace
}  // namespace ocula::test
