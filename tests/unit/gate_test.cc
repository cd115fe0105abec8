#include "common/status.h"
#include "server/rpc/admission.h"
#include "server/rpc/tokens.h"
#include "tests/support/support.h"

namespace ocula::test {
namespace {

using enum absl::StatusCode;
using server::Access;
using server::Admission;
using server::Tokens;

TEST(Admission, BytesAreRefusedUntilOthersAreGivenBack) {
  Admission admission({.max_host_bytes = 100});
  Admission::Lease held = Must(admission.Reserve("a", 60));
  EXPECT_EQ(ReasonOf(admission.Reserve("b", 41).status()), kOverloaded);
  EXPECT_TRUE(
      Fails(admission.Reserve("b", 101).status(), kResourceExhausted, "max_host_bytes is 100"));
  held = admission.Count(500);
  EXPECT_EQ(ReasonOf(admission.Reserve("b", 1).status()), kOverloaded);
  held = nullptr;
  EXPECT_TRUE(admission.Reserve("b", 100).ok());
  EXPECT_EQ(admission.bytes(), 0);
}

TEST(Admission, ARefusedStreamTakesNoPlace) {
  Admission admission({.max_streams = 1});
  Admission::Lease open = Must(admission.OpenStream());
  EXPECT_TRUE(Fails(admission.OpenStream().status(), kUnavailable, "max_streams is 1"));
  open = nullptr;
  EXPECT_TRUE(admission.OpenStream().ok());
}

TEST(Admission, UndeclaredReadsTakeTurnsInOrder) {
  Admission admission({.max_message_bytes = 10, .max_host_bytes = 20, .max_waiting_reads = 2});
  std::map<int, Admission::Lease> reading;
  const auto ask = [&](int caller) {
    return admission.ReadInTurn(
        [&reading, caller](Admission::Lease turn) { reading[caller] = std::move(turn); });
  };
  for (const int caller : {0, 1, 2, 3}) ASSERT_TRUE(ask(caller).ok());
  EXPECT_EQ(ReasonOf(ask(4)), kOverloaded);
  EXPECT_EQ(reading.size(), 2);
  reading[1] = nullptr;
  EXPECT_TRUE(reading.contains(2) && !reading.contains(3));
  reading[0] = nullptr;
  EXPECT_TRUE(reading.contains(3));
}

TEST(Tokens, GrantWhatTheFileSaysHoweverItWasSaved) {
  const Tokens tokens =
      Must(Tokens::Parse("\xEF\xBB\xBFone\r\n\r\n# a note\r\n  two\tWRITE # ours\rth#ree read"));
  EXPECT_TRUE(tokens.Check("Bearer one", Access::kRead).ok());
  EXPECT_TRUE(tokens.Check("bearer two", Access::kWrite).ok());
  EXPECT_TRUE(Fails(tokens.Check("Bearer th#ree", Access::kWrite), kPermissionDenied, "only read"));
  for (const char* wrong : {"Bearer on", "Bearer onee", "Bearer ", "Bearer #", "one", ""}) {
    EXPECT_TRUE(absl::IsUnauthenticated(tokens.Check(wrong, Access::kRead))) << wrong;
  }
  EXPECT_TRUE(absl::IsUnauthenticated(tokens.Check(std::nullopt, Access::kRead)));
  EXPECT_TRUE(Tokens().Check(std::nullopt, Access::kWrite).ok());
}

TEST(Tokens, AMistakeInTheFileIsNamedWithoutTheToken) {
  for (const char* text : {"a\nsecret admin", "a\nsecret,write", "a\n\"secret\"",
                           "secret\nsecret write", "a\nsecret read write"}) {
    const absl::Status status = Tokens::Parse(text).status();
    EXPECT_TRUE(IsInvalid(status, "line 2")) << text;
    EXPECT_THAT(status.ToString(), testing::Not(testing::HasSubstr("secret")));
  }
  EXPECT_TRUE(IsInvalid(Tokens::Parse("# none\n").status(), "no tokens"));
}

}  // namespace
}  // namespace ocula::test
