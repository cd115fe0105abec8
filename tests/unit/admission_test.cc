#include "common/status.h"
#include "server/rpc/quotas.h"
#include "server/rpc/read_turns.h"
#include "server/rpc/tokens.h"
#include "tests/support/support.h"

namespace ocula::test {
namespace {

using enum absl::StatusCode;
using server::Access;
using server::Quotas;
using server::Tokens;

class QuotasTest : public testing::Test {
 protected:
  std::shared_ptr<Quotas::Account> Call(uint64_t caller, int weight = 1) {
    const auto give_way = [this, number = calls++](const absl::Status& /*cause*/) {
      displaced.push_back(number);
    };
    return quotas.Open({{caller, weight}, false, give_way});
  }

  absl::StatusOr<Lease> Reserve(uint64_t caller, int64_t bytes, int weight = 1) {
    return quotas.Reserve(Call(caller, weight), "it", bytes);
  }

  Quotas quotas{{.max_host_bytes = 100, .max_streams = 2}};
  int calls = 0;
  std::vector<int> displaced;
};

TEST_F(QuotasTest, ALoneCallerMayHaveEverythingAndNoMore) {
  Lease held = Must(Reserve(1, 60));
  EXPECT_EQ(ReasonOf(Reserve(1, 41).status()), kOverloaded);
  EXPECT_TRUE(Fails(Reserve(1, 101).status(), kResourceExhausted, "max_host_bytes is 100"));
  held = nullptr;
  EXPECT_TRUE(Reserve(1, 100).ok());
  EXPECT_EQ(quotas.bytes(), 0);
}

TEST_F(QuotasTest, TheGreediestsNewestCallsGiveWayIfThatIsFairAndEnough) {
  std::vector<Lease> held(5);
  for (Lease& each : held) each = Must(Reserve(1, 20));
  EXPECT_EQ(ReasonOf(Reserve(2, 70).status()), kOverloaded);
  EXPECT_THAT(displaced, testing::IsEmpty());
  const Lease other = Must(Reserve(2, 30));
  EXPECT_THAT(displaced, testing::ElementsAre(4, 3));
  EXPECT_EQ(ReasonOf(Reserve(1, 20).status()), kOverloaded);
  EXPECT_TRUE(Reserve(3, 70, 10).ok());
  held.clear();
  EXPECT_LE(quotas.bytes(), 30);
}

TEST_F(QuotasTest, AReplyTakesThePlaceOfItsResultWhicheverEndsFirst) {
  for (const bool reply_ends_first : {false, true}) {
    const auto call = Call(1);
    Lease result = Must(quotas.Reserve(call, "it", 80));
    Lease reply = Must(quotas.ReserveReply(call, 90));
    EXPECT_EQ(quotas.bytes(), 90);
    (reply_ends_first ? reply : result) = nullptr;
    EXPECT_EQ(quotas.bytes(), reply_ends_first ? 80 : 90);
  }
  EXPECT_EQ(quotas.bytes(), 0);
}

TEST_F(QuotasTest, AProtectedCallStays) {
  const auto writer = Call(1);
  const Lease held = Must(quotas.Reserve(writer, "it", 100));
  EXPECT_TRUE(quotas.Protect(*writer));
  EXPECT_EQ(ReasonOf(Reserve(2, 1).status()), kOverloaded);
}

TEST_F(QuotasTest, StreamsAreSharedToo) {
  const Lease first = Must(quotas.OpenStream(Call(1)));
  const Lease second = Must(quotas.OpenStream(Call(1)));
  EXPECT_TRUE(Fails(quotas.OpenStream(Call(1)).status(), kUnavailable, "max_streams is 2"));
  const Lease other = Must(quotas.OpenStream(Call(2)));
  EXPECT_THAT(displaced, testing::ElementsAre(1));
  EXPECT_FALSE(quotas.OpenStream(Call(3)).ok());
}

TEST(ReadTurns, GoInOrderWithASpareForAnotherCaller) {
  server::ReadTurns turns({.max_message_bytes = 10, .max_host_bytes = 20, .max_waiting_reads = 2});
  std::map<int, absl::StatusOr<Lease>> told;
  const auto ask = [&](uint64_t caller, int call) {
    turns.Await({caller},
                [&told, call](absl::StatusOr<Lease> turn) { told[call] = std::move(turn); });
  };
  for (const int call : {0, 1, 2, 3, 4}) ask(1, call);
  EXPECT_EQ(ReasonOf(told[4].status()), kOverloaded);
  EXPECT_EQ(told.size(), 3);
  ask(2, 5);
  EXPECT_TRUE(told[5].ok());
  told[5] = told[1] = nullptr;
  EXPECT_TRUE(told.contains(2) && !told.contains(3));
  told[0] = nullptr;
  EXPECT_TRUE(told.contains(3));
}

TEST(Tokens, MayHaveANameAWeightAndAPrefix) {
  const Tokens tokens =
      Must(Tokens::Parse("old write name=web weight=3\nnew WEIGHT=3 name=web prefix=a=b/ write"));
  const auto old = Must(tokens.Check("Bearer old", Access::kWrite));
  const auto confined = Must(tokens.Check("Bearer new", Access::kWrite));
  EXPECT_TRUE(old->caller == confined->caller && old->caller.weight == 3 && old->name == "web");
  EXPECT_TRUE(confined->CheckCollection("a=b/c").ok() && old->CheckCollection("c").ok());
  EXPECT_TRUE(absl::IsPermissionDenied(confined->CheckCollection("a=b")));
  EXPECT_TRUE(Must(Tokens::Parse("new")).StillAllow(*confined));
  EXPECT_FALSE(Must(Tokens::Parse("new")).StillAllow(*old));
  EXPECT_FALSE(Must(Tokens::Parse("old prefix=a")).StillAllow(*old));
}

TEST(Tokens, GrantWhatTheFileSaysHoweverItWasSaved) {
  const Tokens tokens =
      Must(Tokens::Parse("\xEF\xBB\xBFone\r\n\r\n# a note\r\n  two\tWRITE # ours\rth#ree read"));
  EXPECT_TRUE(tokens.Check("Bearer one", Access::kRead).ok());
  EXPECT_TRUE(tokens.Check("bearer two", Access::kWrite).ok());
  EXPECT_TRUE(Fails(tokens.Check("Bearer th#ree", Access::kWrite).status(), kPermissionDenied,
                    "only read"));
  for (const char* wrong : {"Bearer on", "Bearer onee", "Bearer ", "Bearer #", "one", ""}) {
    EXPECT_TRUE(absl::IsUnauthenticated(tokens.Check(wrong, Access::kRead).status())) << wrong;
  }
  EXPECT_TRUE(absl::IsUnauthenticated(tokens.Check(std::nullopt, Access::kRead).status()));
  EXPECT_TRUE(Tokens().Check(std::nullopt, Access::kWrite).ok());
}

TEST(Tokens, AMistakeInTheFileIsNamedWithoutTheToken) {
  for (const char* text :
       {"a\nsecret admin", "a\nsecret,write", "a\n\"secret\"", "secret\nsecret write",
        "a\nsecret read write", "a\nsecret weight=0", "a\nsecret prefix= a", "a\nb name=\"secret\"",
        "a name=n\nsecret name=n weight=2"}) {
    const absl::Status status = Tokens::Parse(text).status();
    EXPECT_TRUE(IsInvalid(status, "line 2")) << text;
    EXPECT_THAT(status.ToString(), testing::Not(testing::HasSubstr("secret")));
  }
  EXPECT_TRUE(IsInvalid(Tokens::Parse("# none\n").status(), "no tokens"));
}

}  // namespace
}  // namespace ocula::test
