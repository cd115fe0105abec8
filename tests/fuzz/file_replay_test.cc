// Replays each reader's seeds, and a fixed set of their mutations, in any build.
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "tests/fuzz/file_targets.h"
#include "tests/support/support.h"

namespace ocula::fuzz {
namespace {

constexpr int kMutationsOfEachFile = 500;

std::string Mutated(std::string file, test::Random& random) {
  const auto any_place = [&] { return random.Between(0, static_cast<int>(file.size()) - 1); };
  for (int changes = random.OneIn(3) ? 3 : 1; changes > 0; --changes) {
    char& byte = file[any_place()];
    const int any = random.Between(0, 255);
    const int changed = random.Pick({0, 1, 0x7F, 0x80, 0xFF, byte + 1, byte - 1, byte * 2, any});
    // Text mostly stays readable if a digit stays a digit.
    byte = static_cast<char>(absl::ascii_isdigit(byte) && any < 200 ? '0' + any % 10 : changed);
  }
  if (random.OneIn(8)) file.resize(any_place());
  return file;
}

using FileReader = testing::TestWithParam<FileTarget>;

TEST_P(FileReader, AcceptsItsSeeds) {
  for (const std::string& seed : GetParam().seeds())
    EXPECT_EQ(GetParam().read(seed), absl::OkStatus()) << absl::CHexEscape(seed);
}

TEST_P(FileReader, SurvivesMutationInSilence) {
  test::Random random(1);
  int accepted = 0, refused = 0;
  testing::internal::CaptureStderr();
  for (const std::string& seed : GetParam().seeds()) {
    for (int i = 0; i < kMutationsOfEachFile; ++i) {
      const std::string file = Mutated(seed, random);
      absl::Status answer;
      EXPECT_NO_THROW(answer = GetParam().read(file)) << absl::CHexEscape(file);
      EXPECT_TRUE(answer.ok() || absl::IsInvalidArgument(answer) ||
                  absl::IsResourceExhausted(answer))
          << answer;
      ++(answer.ok() ? accepted : refused);
    }
  }
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  // Otherwise the mutations would be too wild, or too tame, to find anything.
  EXPECT_GT(accepted * 50, refused);
  EXPECT_GT(refused * 50, accepted);
}

INSTANTIATE_TEST_SUITE_P(Fuzz, FileReader, testing::ValuesIn(FileTargets()),
                         [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace ocula::fuzz
