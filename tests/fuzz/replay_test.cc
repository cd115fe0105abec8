// Replays the corpus, and a fixed set of its mutations, in any build. The corpus has a file for
// each method and a request on each line, which must be served unless it ends in "# refused".
#include <fstream>

#include "tests/fuzz/mutate.h"
#include "tests/fuzz/targets.h"
#include "tests/support/support.h"

namespace ocula::fuzz {
namespace {

constexpr unsigned kMutationsOfEachSeed = 100;

class Corpus : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    std::ifstream file(std::filesystem::path(OCULA_CORPUS) / (GetParam() + ".txt"));
    for (std::string line; std::getline(file, line);) seeds.push_back(line);
    ASSERT_FALSE(seeds.empty());
  }

  std::vector<std::string> seeds;
};

TEST_P(Corpus, IsServedOrRefusedAsItSays) {
  for (const std::string& seed : seeds) {
    SCOPED_TRACE(seed);
    ASSERT_TRUE(ParseRequest(GetParam(), seed) != nullptr);
    const absl::Status answer = RunTarget(GetParam(), seed);
    EXPECT_EQ(answer.ok(), !seed.ends_with("# refused")) << answer;
  }
}

TEST_P(Corpus, SurvivesMutation) {
  int served = 0, refused = 0;
  unsigned number = 0;
  for (const std::string& seed : seeds) {
    for (unsigned i = 0; i < kMutationsOfEachSeed; ++i) {
      const std::string request = Mutate(GetParam(), seed, ++number);
      ASSERT_NO_THROW(++(RunTarget(GetParam(), request).ok() ? served : refused)) << request;
    }
  }
  // Otherwise the mutations would be too wild, or too tame, to find anything.
  EXPECT_GT(served * 20, refused);
  EXPECT_GT(refused * 20, served);
}

INSTANTIATE_TEST_SUITE_P(Fuzz, Corpus, testing::ValuesIn(Targets()),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace ocula::fuzz
