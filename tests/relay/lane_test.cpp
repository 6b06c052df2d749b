#include "lane/lane.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <deque>
#include <functional>
#include <map>
#include <stdexcept>

#include "relay/lane_driver.hpp"

namespace postrider::detail {
namespace {

using namespace std::chrono_literals;
using Kind = Outcome::Kind;
using testing::ElementsAre;
using testing::IsEmpty;

/// A lane on a log that only grows, with no gaps. Of parked rows, it reads back only backlogs.
class LaneTest : public testing::Test {
 protected:
  void commit(const std::string& key, int count = 1, Message message = {}) {
    for (int added = 0; added < count; ++added) {
      const Seq seq = ++last_seq_;
      message.id = std::to_string(seq);
      message.key = key.empty() ? std::nullopt : std::optional(key);
      messages_[seq] = std::make_shared<Message>(message);
      unread_.push_back({seq, SourceRow::Kind::ready, messages_[seq]});
    }
    lane_.wake();
  }

  /// Lets time pass, and returns the ids of what the lane sent.
  std::vector<std::string> run(Duration span = 0ms) {
    std::vector<std::string> sent;
    lane_.set_capacity({100});
    for (const Instant end = now_ + span;;) {
      for (const Parcel& parcel : lane_.take_parcels(now_)) {
        sent.push_back(parcel.message->id);
        tickets_[parcel.message->id] = parcel.ticket;
      }
      const Lane::Action action = lane_.next_action(now_);
      stopped_ = std::holds_alternative<Lane::Stopped>(action);
      const auto* wait = std::get_if<Lane::Wait>(&action);
      if (stopped_ || (wait != nullptr && now_ == end)) return sent;
      if (wait != nullptr && wait->until < now_) throw std::logic_error("a wait into the past");
      if (wait != nullptr) now_ = std::min(wait->until, end);
      serve(action);
    }
  }

  std::optional<Settlement> answer(const std::string& id, Kind kind, Duration retry_after = 0ms) {
    return lane_.on_receipt({tickets_.at(id), {kind, "because", retry_after}}, now_);
  }

  void serve(const Lane::Action& action) {
    if (const auto* request = std::get_if<Lane::Read>(&action)) {
      rows_asked_for_.push_back(request->budget.rows);
      SourceRows batch{.cut_short = unread_.size() >= request->budget.rows};
      for (; !unread_.empty() && batch.rows.size() < request->budget.rows; unread_.pop_front()) {
        SourceRow& row = batch.rows.emplace_back(unread_.front());
        if (row.message->key == held_key_ && !parked_.empty())
          row = {row.seq, SourceRow::Kind::held};
      }
      lane_.on_read(batch, now_);
    } else if (const auto* checkpoint = std::get_if<Checkpoint>(&action)) {
      ++checkpoints_;
      saved_ = *checkpoint;
      for (const Parking& parking : checkpoint->parked) parked_[parking.seq] = parking;
      for (const Seq seq : checkpoint->unparked) parked_.erase(seq);
    } else if (const auto* parked = std::get_if<ParkedRequest>(&action)) {
      lane_.on_parked(*parked, read_backlogs(*parked), now_);
    } else if (const auto* look = std::get_if<Lane::LookPast>(&action)) {
      const auto is_other = [&](const SourceRow& row) {
        return std::ranges::count(look->keys, row.message->key) == 0;
      };
      lane_.on_looked_past(*look, std::ranges::any_of(unread_, is_other), now_);
    }
  }

  [[nodiscard]] ParkedRows read_backlogs(const ParkedRequest& request) const {
    ParkedRows batch;
    for (const BacklogRequest& wanted : request.backlogs) {
      BacklogRead& read = batch.backlogs.emplace_back();
      for (auto row = parked_.lower_bound(wanted.backlog.from); row != parked_.end() && !read.next;
           ++row) {
        const auto& [seq, parking] = *row;
        if (parking.route != wanted.backlog.route ||
            (parking.state == ParkedState::set_aside) != wanted.backlog.is_set_aside ||
            std::ranges::binary_search(request.in_memory, seq)) {
          continue;
        }
        if (read.rows == wanted.rows) {
          read.next = seq;
        } else {
          ++read.rows;
          batch.rows.push_back({.seq = seq,
                                .state = parking.state,
                                .attempts = parking.attempts,
                                .unanswered = parking.unanswered,
                                .message = messages_.at(seq),
                                .error = parking.error});
        }
      }
    }
    return batch;
  }

  /// Answers all that is sent for so many seconds. Returns the ids of what was delivered.
  std::vector<std::string> respond(int seconds,
                                   const std::function<Outcome(const Message&)>& outcome_of) {
    std::vector<std::string> delivered;
    for (int tenth = 0; tenth < seconds * 10; ++tenth) {
      for (const std::string& id : run(100ms)) {
        const Outcome outcome = outcome_of(*messages_.at(std::stoll(id)));
        if (outcome.kind == Kind::delivered) delivered.push_back(id);
        lane_.on_receipt({tickets_.at(id), outcome}, now_);
      }
    }
    return delivered;
  }

  void route_by_type() {
    destination_.endpoint.route_of = [](const Message& message) { return message.type; };
  }

  [[nodiscard]] int attempts_spent() const {
    int attempts = 0;
    for (const auto& [seq, parking] : parked_) attempts += parking.attempts;
    return attempts;
  }

  Destination destination_{.batch_size = 10, .window = 40};
  Lane lane_{destination_, 1};
  Instant now_ = Instant(1h);
  std::deque<SourceRow> unread_;
  std::map<Seq, std::shared_ptr<const Message>> messages_;
  Seq last_seq_ = 0;
  std::string held_key_ = "busy";
  std::map<std::string, std::uint64_t> tickets_;
  std::map<Seq, Parking> parked_;
  Checkpoint saved_;
  int checkpoints_ = 0;
  std::vector<std::size_t> rows_asked_for_;
  bool stopped_ = false;
};

TEST_F(LaneTest, SendsOneMessageOfAKeyAtATimeAndKeylessOnesAtOnce) {
  commit("a", 2);
  commit("", 2);
  EXPECT_THAT(run(), ElementsAre("1", "3", "4"));
  answer("4", Kind::delivered);
  EXPECT_THAT(run(1s), IsEmpty());
  EXPECT_THAT(saved_.unsettled, ElementsAre(1, 2, 3));
  answer("1", Kind::delivered);
  EXPECT_THAT(run(), ElementsAre("2"));
}

TEST_F(LaneTest, ReadsFewRowsAtATimeWhileTheyAreLarge) {
  const std::size_t first = std::exchange(destination_, {}).batch_size;
  commit("", 2, {.payload = std::string(std::size_t{64} * 1024, 'x')});
  run();
  commit("small");
  run();
  commit("small");
  run();
  EXPECT_THAT(rows_asked_for_, ElementsAre(first, 32, destination_.batch_size));
}

TEST(Lane, ParkedRowsThatAreAlwaysDueDoNotKeepTheLogUnread) {
  const Destination destination;
  Lane lane(destination, 1);
  const Instant now(1h);
  ASSERT_TRUE(std::holds_alternative<ParkedRequest>(lane.next_action(now)));
  lane.on_parked({}, {.next_due_in = 0ms}, now);
  EXPECT_TRUE(std::holds_alternative<Lane::Read>(lane.next_action(now + 1s)));
  lane.on_read({.cut_short = true}, now + 1s, false);
  EXPECT_TRUE(std::holds_alternative<ParkedRequest>(lane.next_action(now + 1s)));
}

TEST_F(LaneTest, AFailureParksTheWholeKeyInOneCheckpoint) {
  commit("a", 3);
  run();
  EXPECT_EQ(answer("1", Kind::failed)->as, Settled::retrying);
  run();
  ASSERT_EQ(saved_.parked.size(), 3);
  EXPECT_THAT(saved_.unsettled, IsEmpty());
  EXPECT_EQ(saved_.parked[0].state, ParkedState::retrying);
  EXPECT_THAT(saved_.parked[0].due_in, testing::AllOf(testing::Ge(1500ms), testing::Le(2s)));
  EXPECT_EQ(saved_.parked[2].state, ParkedState::blocked);
}

TEST_F(LaneTest, ARejectedMessageIsDeadAtOnceAndItsKeyMayProceed) {
  destination_.on_dead = OnDead::proceed;
  commit("a", 2);
  run();
  EXPECT_EQ(answer("1", Kind::rejected)->as, Settled::dead);
  EXPECT_THAT(run(), ElementsAre("2"));
}

TEST_F(LaneTest, AnUnroutableMessageIsDroppedOnlyOnRequestAndIsNeverAnOutage) {
  commit("", 11);
  run();
  for (int id = 1; id <= 10; ++id) EXPECT_FALSE(answer(std::to_string(id), Kind::unroutable));
  run(2s);
  EXPECT_EQ(lane_.outage(), "");
  EXPECT_EQ(attempts_spent(), 0);
  destination_.unroutable = Unroutable::drop;
  EXPECT_EQ(answer("11", Kind::unroutable)->as, Settled::dropped);
}

TEST_F(LaneTest, AnOutageSpendsNothingHoweverLongAndIsProbedSlowly) {
  for (const Kind kind : {Kind::unavailable, Kind::unanswered}) {
    commit("", 20);
    std::size_t sends = 0;
    for (int second = 0; second < 3600; ++second) {
      for (const std::string& id : run(1s)) {
        answer(id, kind);
        ++sends;
      }
    }
    EXPECT_EQ(attempts_spent(), 0);
    EXPECT_EQ(saved_.outage, "because");
    EXPECT_LT(sends, 1100);
  }
}

TEST_F(LaneTest, RetryAfterHoldsTheProbeBack) {
  commit("a");
  run();
  answer("1", Kind::unavailable, 20s);
  EXPECT_THAT(run(19s), IsEmpty());
  EXPECT_THAT(run(1s), ElementsAre("1"));
}

TEST_F(LaneTest, WhenEverythingFailsOnlyFiveMessagesPayAndOneSuccessEndsIt) {
  commit("", 25);
  for (int second = 0; second < 600; ++second) {
    for (const std::string& id : run(1s)) answer(id, Kind::failed);
  }
  EXPECT_EQ(attempts_spent(), 5);
  answer(run(5s).front(), Kind::delivered);
  EXPECT_EQ(run().size(), 19);
}

TEST_F(LaneTest, ANewMessageDoesNotWaitOutTheBackoffOfBadOnes) {
  commit("", 8);
  for (int second = 0; second < 60; ++second) {
    for (const std::string& id : run(1s)) answer(id, Kind::failed);
  }
  commit("");
  EXPECT_THAT(run(), testing::Contains("9"));
}

TEST_F(LaneTest, NewMessagesDoNotHurryTheProbesOfAnOutage) {
  destination_ = {};
  std::size_t sends = 0;
  for (int tenth = 0; tenth < 6000; ++tenth) {
    commit("");
    for (const std::string& id : run(100ms)) {
      answer(id, Kind::failed);
      ++sends;
    }
  }
  EXPECT_EQ(attempts_spent(), 5);
  EXPECT_LT(sends, 320);
}

TEST_F(LaneTest, AnAmbiguousRefusalIsChargedOnlyWhileOthersPass) {
  const auto not_found = [&](const std::string& id) {
    return lane_.on_receipt({tickets_.at(id), {Kind::unavailable, "404", {}, true}}, now_);
  };
  commit("");
  for (int second = 0; second < 60; ++second) {
    for (const std::string& id : run(1s)) EXPECT_FALSE(not_found(id));
  }
  commit("");
  ASSERT_THAT(run(), ElementsAre("2"));
  answer("2", Kind::delivered);
  ASSERT_THAT(run(), ElementsAre("1"));
  EXPECT_EQ(not_found("1")->as, Settled::retrying);
}

TEST_F(LaneTest, AMessageThatMeetsSilenceWhileOthersPassIsTriedAloneAndThenPays) {
  commit("", 3);
  run();
  answer("2", Kind::delivered);
  EXPECT_FALSE(answer("1", Kind::unanswered));
  EXPECT_THAT(run(), IsEmpty());
  answer("3", Kind::delivered);
  EXPECT_THAT(run(), ElementsAre("1"));

  commit("");
  EXPECT_THAT(run(), IsEmpty());
  EXPECT_THAT(run(250ms), ElementsAre("4"));
  answer("4", Kind::delivered);
  EXPECT_EQ(answer("1", Kind::unanswered)->as, Settled::retrying);
  EXPECT_EQ(lane_.outage(), "");
}

TEST_F(LaneTest, TheSendTimeoutRunsFromWhenAMessageIsTheOldest) {
  commit("", 2);
  run(29s);
  answer("1", Kind::delivered);
  run(29s);
  EXPECT_FALSE(lane_.overdue(now_));
  run(1s);
  EXPECT_EQ(lane_.overdue(now_), tickets_.at("2"));
}

TEST_F(LaneTest, ABusyKeyIsParkedSoThatOthersGetTheirTurn) {
  commit("busy", 1000);
  commit("other");
  EXPECT_THAT(run(200ms), ElementsAre("1", "1001"));
  EXPECT_EQ(parked_.size(), 1000);
  EXPECT_EQ(lane_.memory().rows, 2);
}

TEST_F(LaneTest, AnOutageDoesNotCopyABusyKeysBacklog) {
  commit("busy", 1000);
  run();
  answer("1", Kind::unavailable);
  run(10s);
  EXPECT_THAT(parked_, IsEmpty());
  EXPECT_EQ(lane_.memory().rows, 40);
}

TEST_F(LaneTest, CheckpointsTenTimesASecondUnderLoadAndNeverWhenQuiet) {
  for (int step = 0; step < 1000; ++step) {
    commit("");
    answer(run(1ms).at(0), Kind::delivered);
  }
  run(1min);
  EXPECT_EQ(checkpoints_, 11);
  EXPECT_TRUE(lane_.idle());
}

TEST_F(LaneTest, AStopWaitsForAnswersUntilItsDeadlineAndSavesThem) {
  commit("a", 2);
  commit("b");
  run();
  lane_.stop_by(now_ + 5s);
  answer("1", Kind::delivered);
  EXPECT_THAT(run(4s), IsEmpty());
  EXPECT_FALSE(stopped_);
  run(1s);
  EXPECT_TRUE(stopped_);
  EXPECT_THAT(saved_.unsettled, ElementsAre(2, 3));
}

Outcome takes_only_good(const Message& message) {
  return {message.type == "Good" ? Kind::delivered : Kind::failed, "because"};
}

TEST_F(LaneTest, ALoneMessageWithoutATakerIsSetAsideAfterTheGrace) {
  route_by_type();
  const auto outcome_of = [](const Message&) { return Outcome{Kind::unroutable}; };
  commit("a", 1, {.type = "Noted"});
  respond(14, outcome_of);
  EXPECT_EQ(parked_.at(1).state, ParkedState::retrying);
  respond(3, outcome_of);
  EXPECT_EQ(parked_.at(1).state, ParkedState::set_aside);
}

TEST_F(LaneTest, AFewLargeMessagesThatFailDoNotFillTheWindowForGood) {
  destination_.window_bytes = 1000;
  for (int count = 0; count < 8; ++count) {
    commit("", 1, {.payload = std::string(450, 'x')});
    respond(1, takes_only_good);
  }
  commit("", 1, {.type = "Good"});
  EXPECT_THAT(respond(10, takes_only_good), ElementsAre("9"));
}

TEST_F(LaneTest, FailingMessagesInMemoryDoNotHideAGoodOneInTheBacklog) {
  commit("", 100);
  commit("", 1, {.type = "Good"});
  commit("", 100);
  EXPECT_THAT(respond(1800, takes_only_good), ElementsAre("101"));
}

TEST_F(LaneTest, AHangingRouteSpendsNothingWhileOthersPassBetweenItsSilences) {
  route_by_type();
  commit("", 1, {.type = "Hangs"});
  for (int round = 0; round < 20; ++round) {
    respond(5, [](const Message& message) {
      return Outcome{message.type == "Good" ? Kind::delivered : Kind::unanswered};
    });
    commit("", 1, {.type = "Good"});
  }
  EXPECT_EQ(attempts_spent(), 0);
}

TEST_F(LaneTest, AnOutageIsNoLongerReportedOnceNothingWaits) {
  commit("");
  respond(2, [](const Message&) { return Outcome{Kind::unavailable, "because"}; });
  EXPECT_EQ(saved_.outage, "because");
  ASSERT_EQ(lane_.on_withdrawn(std::vector<Seq>{1}, now_), 1);
  run(6s);
  EXPECT_EQ(saved_.outage, "");
}

TEST(RightfulRelay, SpreadsLanesEvenlyWhateverOrderTheCandidatesComeIn) {
  std::map<std::string, int> lanes_by_relay;
  for (int lane = 0; lane < 7; ++lane) {
    const std::string relay = rightful_relay({{"b", "c", "a"}, 4'294'967'294}, lane);
    EXPECT_EQ(relay, rightful_relay({{"a", "b", "c"}, 4'294'967'294}, lane));
    ++lanes_by_relay[relay];
  }
  using testing::Pair;
  EXPECT_THAT(lanes_by_relay, ElementsAre(Pair("a", 2), Pair("b", 2), Pair("c", 3)));
}

}  // namespace
}  // namespace postrider::detail
