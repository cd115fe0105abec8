#include "common/bulk_copy.h"

#include "tests/support/support.h"

namespace ocula::test {
namespace {

TEST(BackgroundCopier, FinishesEveryCopyAndLetsItsSourcesGo) {
  constexpr int64_t kRows = 40, kRowBytes = 100'003;
  const Tensor image = Random(1).Image(ElementType::kUint8, {kRows, kRowBytes});
  for (const bool has_thread : {false, true}) {
    const WritableBytes target = AllocateBytes(kRows * kRowBytes);
    std::vector<std::weak_ptr<const void>> sources;
    {
      BackgroundCopier copier(has_thread);
      for (int64_t y = 0; y < kRows; ++y) {
        const Tensor row = image.Slice(y, 1).Clone();
        BulkCopy copy;
        copy.Add(&target.bytes[y * kRowBytes], {row.row(0), kRowBytes});
        sources.emplace_back(row.owner());
        copier.Run(std::move(copy), row.owner());
      }
    }
    EXPECT_TRUE(Same(Must(Tensor::View(image.spec(), target.bytes)), image));
    EXPECT_TRUE(std::ranges::all_of(sources, &std::weak_ptr<const void>::expired));
  }
}

}  // namespace
}  // namespace ocula::test
