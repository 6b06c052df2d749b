// What a lane gives a transport that keeps the order of a run. The simulation has the faults.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/transformed.hpp"
#include "lane/lane.hpp"

namespace postrider::detail {
namespace {

class RunsOfALane : public testing::Test {
 protected:
  void read(const std::string& key, int count, const std::string& type = "Placed") {
    SourceRows batch;
    for (int added = 0; added < count; ++added) {
      const Message message{.id = std::to_string(++last_seq_), .type = type, .key = key};
      batch.rows.push_back({last_seq_, SourceRow::Kind::ready, std::make_shared<Message>(message)});
    }
    lane_.on_read(batch, now_);
  }

  std::vector<Parcel> take(Capacity capacity = {.usual = 10, .runs = 1000}) {
    lane_.set_capacity(capacity);
    return lane_.take_parcels(now_);
  }

  /// Each run as its ids, such as `1>2>3`.
  static std::vector<std::string> runs_in(const std::vector<Parcel>& parcels) {
    std::vector<std::string> runs;
    for (const Parcel& parcel : parcels)
      (parcel.follows ? runs.back() += '>' : runs.emplace_back()) += parcel.message->id;
    return runs;
  }

  bool settles(const Parcel& parcel, Outcome::Kind kind) {
    return lane_.on_receipt({parcel.ticket, {kind, "because"}}, now_).has_value();
  }

  Destination destination_{.endpoint = {.scheme = "test"}, .window = 1000};
  Lane lane_{destination_, 1};
  Instant now_ = Instant() + std::chrono::hours(1);
  Seq last_seq_ = 0;
};

TEST_F(RunsOfALane, WithoutAPromiseAKeyHasOneMessageInFlight) {
  read("a", 3);
  EXPECT_THAT(runs_in(take({.usual = 10})), testing::ElementsAre("1"));
}

TEST_F(RunsOfALane, FollowersHaveACapacityOfTheirOwn) {
  read("a", 3);
  read("b", 3);
  read("c", 3);
  EXPECT_THAT(runs_in(take({.usual = 3, .runs = 3})), testing::ElementsAre("1>2>3", "4>5", "7"));
}

TEST_F(RunsOfALane, ARunStaysOnOneRouteAndTheNextWaitsForItsEnd) {
  destination_.endpoint.route_of = [](const Message& message) { return message.type; };
  read("a", 2);
  read("a", 2, "Paid");
  const std::vector<Parcel> run = take();
  ASSERT_THAT(runs_in(run), testing::ElementsAre("1>2"));
  EXPECT_TRUE(settles(run[0], Outcome::Kind::delivered));
  EXPECT_THAT(take(), testing::IsEmpty());
  EXPECT_TRUE(settles(run[1], Outcome::Kind::delivered));
  EXPECT_THAT(runs_in(take()), testing::ElementsAre("3>4"));
}

TEST_F(RunsOfALane, ThoseBehindAFailureAreParkedWithItAndSpendNoAttempt) {
  read("a", 4);
  const std::vector<Parcel> run = take();
  EXPECT_TRUE(settles(run.at(0), Outcome::Kind::delivered));
  EXPECT_TRUE(settles(run.at(1), Outcome::Kind::failed));
  EXPECT_FALSE(settles(run.at(2), Outcome::Kind::failed));
  EXPECT_FALSE(settles(run.at(3), Outcome::Kind::delivered));

  Lane::Action action = lane_.next_action(now_);
  if (std::holds_alternative<Lane::Wait>(action)) action = lane_.next_action(now_);
  const auto summary = [](const Parking& one) {
    return std::tuple(one.seq, one.state, one.attempts);
  };
  EXPECT_THAT(transformed(std::get<Checkpoint>(action).parked, summary),
              testing::ElementsAre(std::tuple(2, ParkedState::retrying, 1),
                                   std::tuple(3, ParkedState::blocked, 0),
                                   std::tuple(4, ParkedState::blocked, 0)));
}

TEST_F(RunsOfALane, ManyBadMessagesDoNotEachSendTheWindowAgain) {
  destination_.on_dead = OnDead::proceed;
  read("a", 1000);
  std::size_t sent = 0;
  while (lane_.memory().rows > 0) {
    const std::vector<Parcel> run = take();
    ASSERT_FALSE(run.empty());
    sent += run.size();
    for (const Parcel& parcel : run) {
      const bool is_bad = std::stoi(parcel.message->id) % 2 == 0;
      settles(parcel, is_bad ? Outcome::Kind::rejected : Outcome::Kind::delivered);
    }
  }
  EXPECT_LT(sent, 4000U);
}

}  // namespace
}  // namespace postrider::detail
