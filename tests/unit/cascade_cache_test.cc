#include "server/convert/cascade_cache.h"

#include "tests/support/cascades.h"

namespace ocula::test {
namespace {

using server::CascadeCache;

TEST(CascadeCache, DropsWhatWasUsedLongestAgo) {
  CascadeModel model = LenientCascade({8, 8});
  model.stages[0].trees.resize(1000, model.stages[0].trees[0]);
  const auto cascade = std::make_shared<const engine::cascade::CheckedCascade>(
      Must(engine::cascade::CheckedCascade::From(model)));
  CascadeCache cache(cascade->bytes() * 5 / 2);
  cache.Add("a", cascade);
  cache.Add("b", cascade);
  cache.Add("b", cascade);
  EXPECT_EQ(cache.Find("a"), cascade);
  cache.Add("c", cascade);
  EXPECT_EQ(cache.Find("b"), nullptr);
  EXPECT_EQ(cache.Find("a"), cascade);
  EXPECT_EQ(cache.Find("c"), cascade);
  EXPECT_EQ(cascade.use_count(), 3);
}

}  // namespace
}  // namespace ocula::test
