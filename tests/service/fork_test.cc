#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "common/file_descriptor.h"
#include "tests/service/service_test.h"
#include "tests/support/support.h"

namespace ocula::test {
namespace {

// A child process, which is ended if it hangs. `work` says whether all was as it should be.
class Child {
 public:
  explicit Child(const std::function<bool()>& work) : process_(fork()) {
    if (process_ != 0) return;
    alarm(60);
    _exit(work() ? 0 : 1);
  }

  bool Succeeds() const {
    int status = -1;
    waitpid(process_, &status, 0);
    return status == 0;
  }

 private:
  const pid_t process_;
};

bool IsRefused(const absl::Status& status) {
  return Fails(status, absl::StatusCode::kFailedPrecondition, "call exec");
}

Tensor Filled(uint8_t value) {
  return Must(Tensor::FromVector({1100, 1000}, std::vector<uint8_t>(1'100'000, value)));
}

// The parameter is whether the client shares memory.
class ForkTest : public ServiceTest, public testing::WithParamInterface<bool> {
 protected:
  void SetUp() override {
    ServiceTest::SetUp();
    own = std::make_unique<Client>(ClientOptions{.address = client->address(),
                                                 .timeout = absl::Minutes(5),
                                                 .retries = 0,
                                                 .shm_socket = GetParam() ? "" : "off"});
  }

  Tensor Eroded(uint8_t value) const { return Must(own->Morphology(Filled(value), {})).image; }

  std::unique_ptr<Client> own;
};

TEST_P(ForkTest, AChildsCallsFailAtOnceAndLeaveTheParentsAlone) {
  std::atomic<bool> is_done = false;
  const std::jthread caller([&] {
    for (uint8_t value = 0; !is_done; ++value) EXPECT_TRUE(Same(Eroded(value), Filled(value)));
  });
  for (uint8_t value = 0; value < 20; ++value) {
    EXPECT_TRUE(Same(Eroded(value), Filled(value)));
    EXPECT_TRUE(Child([&] {
                  const bool all_fail = IsRefused(own->Morphology(Filled(1), {}).status()) &&
                                        IsRefused(own->CheckReady()) &&
                                        IsRefused(Client({own->address()}).Info().status());
                  own.reset();
                  return all_fail;
                }).Succeeds());
  }
  is_done = true;
}

TEST_P(ForkTest, ResultsAndAllocationsAreOrdinaryMemory) {
  Tensor result = Eroded(7);
  const WritableBytes scratch = Must(own->Allocate(1 << 20));
  scratch.bytes[0] = scratch.bytes[1] = std::byte{1};
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const FileDescriptor reading(ends[0]), writing(ends[1]);
  const Child child([&] {
    scratch.bytes[0] = std::byte{2};
    char parent_has_gone_on = 0;
    return read(reading.get(), &parent_has_gone_on, 1) == 1 && Same(result, Filled(7)) &&
           scratch.bytes[1] == std::byte{1};
  });
  result = {};
  scratch.bytes[1] = std::byte{3};
  for (uint8_t value = 10; value < 20; ++value) EXPECT_TRUE(Same(Eroded(value), Filled(value)));
  ASSERT_EQ(write(writing.get(), "!", 1), 1);
  EXPECT_TRUE(child.Succeeds());
  EXPECT_EQ(scratch.bytes[0], std::byte{1});
  const Tensor written = Must(Tensor::View({ElementType::kUint8, {1024, 1024}}, scratch.bytes));
  EXPECT_TRUE(Same(Must(own->Morphology(written, {.iterations = 0})).image, written));
}

TEST_P(ForkTest, AStreamStaysItsParents) {
  auto stream = std::make_unique<FlowStream>(own->OpenFlowStream());
  const Tensor frame = Filled(1).Slice(0, 40);
  ASSERT_TRUE(stream->Send(frame, 0));
  EXPECT_TRUE(Child([&] {
                const bool is_refused =
                    !stream->Send(frame, 1) && IsRefused(stream->Receive().status());
                stream.reset();
                return is_refused;
              }).Succeeds());
  ASSERT_TRUE(stream->Send(frame, 1));
  Must(stream->Receive());
  EXPECT_TRUE(Must(stream->Receive()).value_or(FrameReplyOf<FlowResult>()).result);
}

INSTANTIATE_TEST_SUITE_P(, ForkTest, testing::Bool());

// In a process of its own, since this one's clients stay.
TEST(Forks, AChildOfAProcessWithNoClientIsNotStuck) {
  const auto call = [] { return Client({.address = "unix:nobody", .retries = 0}).Info().status(); };
  const auto check = [&] {
    const bool works = Child([&] { return absl::IsUnavailable(call()); }).Succeeds();
    call().IgnoreError();
    // gRPC may still be shutting down.
    const Child later([&] { return absl::IsUnavailable(call()) || IsRefused(call()); });
    _exit(works && later.Succeeds() ? 0 : 1);
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(check(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace ocula::test
