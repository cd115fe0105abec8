#include "engine/schedule/frame_window.h"

#include "common/status.h"
#include "tests/support/support.h"

namespace ocula::test {
namespace {

using engine::Clock;
using engine::FrameWindow;
using Names = std::vector<std::string>;

// Its planners only say what they are, as an error: "prepare", "compare" or "compare warm".
class NamedSteps : public engine::StreamSteps {
 public:
  explicit NamedSteps(bool warm) : warm_(warm) {}

  engine::Planner Prepare(Tensor /*frame*/) const override { return Named("prepare"); }
  absl::Status CheckFollows(const TensorSpec& previous, const TensorSpec& frame) const override {
    return previous == frame ? absl::OkStatus() : Invalid("another size");
  }
  bool carries_over() const override { return warm_; }
  engine::Planner Compare(engine::StreamFrame /*previous*/, engine::StreamFrame /*frame*/,
                          std::vector<engine::ResidentTensor> carried) const override {
    return Named(carried.empty() ? "compare" : "compare warm");
  }

 private:
  static engine::Planner Named(const char* name) {
    return [name](engine::PlanBuilder& /*plan*/) { return absl::UnknownError(name); };
  }

  const bool warm_;
};

// A frame's id is also its ticket.
class FrameWindowTest : public testing::Test {
 protected:
  void Open(bool warm = false, std::optional<Clock::duration> max_wait = {}) {
    warm_ = warm;
    window_ = std::make_unique<FrameWindow>(std::make_shared<NamedSteps>(warm), max_wait);
  }

  void Add(int count, int width = 4) {
    for (int i = 0; i < count; ++i)
      window_->Add(next_id_++, Placeholder(ElementType::kUint8, {1, width}), now_);
  }

  Names Started() {
    Names names;
    for (const FrameWindow::Work& work : window_->TakeWork(now_)) {
      names.push_back(absl::StrCat(engine::MakePlan(work.job.planner, {}, {}).status().message(),
                                   " ", work.ticket));
    }
    return names;
  }

  Names Prepared(int ticket) { return Finished(ticket, true); }
  Names Compared(int ticket) { return Finished(ticket, warm_); }

  Names Finished(int ticket, bool keeps) {
    engine::JobResult result;
    if (keeps) result.kept.push_back({{}, std::make_shared<engine::ResidentBlock>()});
    window_->Finish(ticket, result);
    return Started();
  }

  Names Outcomes() {
    Names names;
    while (const auto outcome = window_->TakeOutcome()) {
      std::string name = absl::StrCat(outcome->id, outcome->dropped ? " dropped" : "",
                                      outcome->error.ok() ? "" : " failed");
      if (outcome->previous_id) absl::StrAppend(&name, " from ", *outcome->previous_id);
      names.push_back(name);
    }
    return names;
  }

  std::unique_ptr<FrameWindow> window_;
  Clock::time_point now_;
  int next_id_ = 0;
  bool warm_ = false;
};

TEST_F(FrameWindowTest, FramesOverlapButLeaveInOrder) {
  Open();
  Add(4);
  EXPECT_FALSE(window_->wants_frame());
  EXPECT_EQ(Started(), Names{"prepare 0"});
  EXPECT_EQ(Prepared(0), Names{"prepare 1"});
  EXPECT_EQ(Prepared(1), (Names{"compare 1", "prepare 2"}));
  EXPECT_EQ(Prepared(2), (Names{"compare 2", "prepare 3"}));
  Compared(2);
  EXPECT_EQ(Outcomes(), Names{"0"});
  Compared(1);
  EXPECT_EQ(Outcomes(), (Names{"1 from 0", "2 from 1"}));
  EXPECT_TRUE(window_->wants_frame());
}

TEST_F(FrameWindowTest, AWarmStartWaitsForTheLastFlow) {
  Open(true);
  Add(3);
  Started();
  Prepared(0);
  EXPECT_EQ(Prepared(1), (Names{"compare 1", "prepare 2"}));
  EXPECT_EQ(Prepared(2), Names{});
  EXPECT_EQ(Compared(1), Names{"compare warm 2"});
}

TEST_F(FrameWindowTest, BadFramesAreSteppedOver) {
  Open();
  Add(2);
  Add(1, 9);
  Add(1);
  Started();
  window_->Finish(0, Invalid("not an image"));
  EXPECT_EQ(Started(), Names{"prepare 1"});
  EXPECT_EQ(Prepared(1), Names{"prepare 3"});
  Prepared(3);
  Compared(3);
  EXPECT_EQ(Outcomes(), (Names{"0 failed", "1", "2 failed", "3 from 1"}));
}

TEST_F(FrameWindowTest, ADeviceWithNoRoomToRunAheadLosesNoFrame) {
  Open();
  Add(3);
  Started();
  Prepared(0);
  Prepared(1);
  window_->Finish(2, Unavailable(kOverloaded, "no room"));
  EXPECT_EQ(Started(), Names{});
  EXPECT_EQ(Compared(1), Names{"prepare 2"});
  window_->Finish(2, Unavailable(kOverloaded, "still no room"));
  EXPECT_EQ(Outcomes(), (Names{"0", "1 from 0", "2 failed"}));
}

TEST_F(FrameWindowTest, ALiveStreamDropsOnlyFramesThatWaitedTooLong) {
  Open(false, std::chrono::milliseconds(40));
  Add(8);
  EXPECT_TRUE(window_->wants_frame());
  Started();
  Prepared(0);
  now_ += std::chrono::milliseconds(30);
  Add(1);
  now_ += std::chrono::milliseconds(30);
  EXPECT_EQ(Prepared(1), Names{"compare 1"});
  EXPECT_EQ(Compared(1), Names{"prepare 8"});
  Prepared(8);
  Compared(8);
  EXPECT_EQ(Outcomes(), (Names{"0", "1 from 0", "2 dropped", "3 dropped", "4 dropped", "5 dropped",
                               "6 dropped", "7 dropped", "8 from 1"}));
}

TEST_F(FrameWindowTest, UnreadResultsStopNewWorkAndThenIntake) {
  Open(false, std::chrono::hours(1));
  Add(6);
  Started();
  Prepared(0);
  for (int frame = 1; frame <= 3; ++frame) {
    Prepared(frame);
    EXPECT_EQ(Compared(frame).empty(), frame == 3);
  }
  Add(1, 64 << 20);
  EXPECT_FALSE(window_->wants_frame());
  Outcomes();
  EXPECT_EQ(Started(), Names{"prepare 4"});
}

}  // namespace
}  // namespace ocula::test
