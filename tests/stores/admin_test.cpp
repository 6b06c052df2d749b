// What operators see and do.
#include "stores/store_test.hpp"

namespace postrider::test {
namespace {

using detail::DeadFilter;

STORE_SUITE(Status, StoreTest);

TEST_P(Status, CountsEachMessageOnce) {
  EXPECT_THAT(db.status(), IsEmpty());
  enqueue_keys({"a", "b", "b", "b", "c", "d"});
  for (int index = 0; index < 2; ++index) enqueue(Draft::text("Event", "", {.delay = 1h}));
  enqueue_keys({"e"});
  enqueue(Draft::text("Unwanted", ""));
  const Lease lane = lease({"events", "amqp", {"Event"}});
  record({"Audit", "amqp"});
  pause("Audit");
  checkpoint(lane, {.position = {7, {{5, 6}}},
                    .parked = {retrying(2), blocked(3), blocked(4), dead(5), delayed(7)}});

  const std::vector<DestinationStatus> all = db.status();
  ASSERT_EQ(all.size(), 2U);
  const auto counts = [](const DestinationStatus& status) {
    return std::vector{status.pending, status.delayed, status.retrying, status.blocked,
                       status.dead};
  };
  EXPECT_EQ(all[0].name, "Audit");
  EXPECT_THAT(counts(all[0]), ElementsAre(8, 2, 0, 0, 0));
  EXPECT_THAT(counts(all[1]), ElementsAre(2, 2, 1, 2, 1));
  EXPECT_TRUE(all[0].paused);
  EXPECT_FALSE(all[1].paused);
  EXPECT_THAT(states(), ElementsAre("delivered", "retrying", "blocked", "blocked", "dead",
                                    "pending", "delayed", "delayed", "pending"));
}

TEST_P(Status, CountsAMessageByItsOwnLane) {
  const DestinationRecord two_lanes{"events", "amqp", {}, 2};
  enqueue_keys({std::nullopt, std::nullopt, "c", "a"});
  checkpoint(lease(two_lanes, 0), {.position = {4}});
  EXPECT_EQ(db.status().at(0).pending, 2);
  EXPECT_THAT(states(), ElementsAre("pending", "delivered", "pending", testing::_));
  EXPECT_FALSE(relay.is_idle("events"));

  checkpoint(lease(two_lanes, 1), {.position = {3}});
  EXPECT_TRUE(relay.is_idle("events"));
  checkpoint(lease(two_lanes, 1), {.position = {4}});
  EXPECT_THAT(states(), testing::Each("delivered"));
}

TEST_P(Status, AgesWhatIsPendingRetryingOrBlockedFromItsEnqueueing) {
  const Time start = database_time();
  enqueue(Draft::text("Event", "", {.key = "a", .occurred_at = start - 24h}));
  const Time enqueued = database_time();
  ASSERT_TRUE(eventually([&] { return database_time() > enqueued + 20ms; }));
  const Lease lane = lease();
  const auto age = [&] { return db.status().at(0).oldest_pending_age; };
  const auto since_enqueueing =
      testing::Optional(testing::AllOf(testing::Ge(20ms), testing::Lt(1h)));
  EXPECT_THAT(age(), since_enqueueing);
  for (const Parking& parking : {retrying(1), blocked(1)}) {
    checkpoint(lane, {.position = {1}, .parked = {parking}});
    EXPECT_THAT(age(), since_enqueueing);
  }
  checkpoint(lane, {.position = {1}, .parked = {dead(1)}});
  enqueue(Draft::text("Event", "", {.delay = 1h}));
  EXPECT_EQ(age(), std::nullopt);
}

TEST_P(Status, GivesAnOutageBeforeAMessagesError) {
  enqueue_keys({"a"});
  const Lease lane = lease();
  EXPECT_EQ(db.status().at(0).last_error, std::nullopt);
  checkpoint(lane, {.parked = {dead(1, "too large")}, .outage = "connection refused"});
  EXPECT_EQ(db.status().at(0).last_error, "connection refused");
  checkpoint(lane, {});
  EXPECT_EQ(db.status().at(0).last_error, "too large");
}

TEST_P(Status, OfADeliveryHasItsAttemptsAndError) {
  const std::string id = enqueue(Draft::text("Event", "", {.key = "a"}));
  record({"audit", "amqp"});
  checkpoint(lease(), {.position = {1}, .parked = {dead(1, "too large")}});
  const Result result =
      sandbox.execute("SELECT destination, id, type, key, state, attempts, last_error FROM " +
                      sandbox.table("deliveries") + " ORDER BY destination");
  EXPECT_THAT(result.rows, ElementsAre(Row{"audit", id, "Event", "a", "pending", 0, nullptr},
                                       Row{"events", id, "Event", "a", "dead", 3, "too large"}));
}

TEST_P(Status, IsIdleWhenAllIsCoveredAndNothingIsDue) {
  const Lease lane = lease({"events", "amqp", {"Event"}});
  EXPECT_TRUE(relay.is_idle("events"));
  enqueue_keys({"a", "a"});
  enqueue(Draft::text("Unwanted", ""));
  const auto idle_after = [&](const Checkpoint& written) {
    checkpoint(lane, written);
    return relay.is_idle("events");
  };
  EXPECT_FALSE(idle_after({.position = {1}}));
  EXPECT_FALSE(idle_after({.position = {2, {{1, 1}}}}));
  EXPECT_TRUE(idle_after({.position = {2}}));
  EXPECT_TRUE(idle_after({.position = {2}, .parked = {retrying(1, 1h), blocked(2)}}));
  EXPECT_FALSE(idle_after({.position = {2}, .parked = {retrying(1)}}));
  EXPECT_TRUE(idle_after({.position = {2}, .parked = {dead(1)}}));
  EXPECT_FALSE(idle_after({.position = {2}, .unparked = {1}}));
  pause("events");
  EXPECT_TRUE(relay.is_idle("events"));
}

STORE_SUITE(DeadLetters, StoreTest);

TEST_P(DeadLetters, AreListedInTheLogsOrderWithAllTheirFields) {
  const std::string first = enqueue(Draft::text("A", "", {.key = "a"}));
  const std::string second = enqueue(Draft::text("B", ""));
  enqueue_keys({"c"});
  const Time before = database_time();
  checkpoint(lease({"audit", "amqp"}), {.parked = {dead(2), retrying(3)}});
  checkpoint(lease(), {.parked = {dead(1, "too large")}});

  const std::vector<detail::DeadLetter> all = admin.list_dead({}, 10);
  ASSERT_EQ(all.size(), 2U);
  EXPECT_THAT(all[0], testing::FieldsAre(
                          "events", first, "A", Key("a"), 3, "too large",
                          testing::AllOf(testing::Ge(before), testing::Le(database_time()))));
  EXPECT_EQ(all[1].id, second);
  EXPECT_EQ(all[1].key, std::nullopt);
  EXPECT_EQ(admin.list_dead({}, 1).size(), 1U);
}

TEST_P(DeadLetters, MatchEveryConditionThatIsSet) {
  const std::string first = enqueue(Draft::text("Order_1", "", {.key = "a"}));
  const std::string second = enqueue(Draft::text("Order-2", "", {.key = "b"}));
  enqueue(Draft::text("Other", ""));
  checkpoint(lease(), {.parked = {dead(1, "100% full"), dead(2, "100 is Full")}});
  const Time died = admin.list_dead({.key = "b"}, 1).at(0).died_at;
  ASSERT_TRUE(eventually([&] { return database_time() > died; }));
  checkpoint(lease({"audit", "amqp"}), {.parked = {dead(3, "")}});
  const Time last = admin.list_dead({.destination = "audit"}, 1).at(0).died_at;

  int index = 0;
  for (const auto& [filter, wanted] : std::vector<std::pair<DeadFilter, int>>{
           {{}, 3},
           {{.ids = {first, second, new_uuid()}}, 2},
           {{.ids = {"not an id"}}, 0},
           {{.ids = {first}, .key = "b"}, 0},
           {{.destination = "events"}, 2},
           {{.destination = ""}, 0},
           {{.type = "Order*"}, 2},
           {{.type = "Order_*"}, 1},
           {{.type = "order*"}, 0},
           {{.key = ""}, 0},
           {{.error = "100%"}, 1},
           {{.error = "full"}, 1},
           {{.since = last}, 1},
           {{.until = last}, 2},
           {{.since = last + 1us}, 0},
       }) {
    EXPECT_EQ(admin.count_dead(filter), wanted) << "filter " << index;
    EXPECT_EQ(admin.list_dead(filter, 10).size(), wanted) << "filter " << index;
    ++index;
  }
}

TEST_P(DeadLetters, ReplayedAtTheHeadOfALineOrWithoutAKeyAreDueNow) {
  enqueue_keys({"a", "a", std::nullopt, "b"});
  checkpoint(lease(),
             {.position = {4}, .parked = {dead(1), blocked(2), dead(3), dead(4, "other")}});
  EXPECT_EQ(admin.replay({.error = "refused"}), 2);
  EXPECT_THAT(states(), ElementsAre("retrying", "blocked", "retrying", "dead"));
  const detail::ParkedBatch batch = read_parked(lease());
  EXPECT_THAT(seqs_of(batch), ElementsAre(1, 2, 3));
  for (const detail::ParkedMessage& row : batch.rows) EXPECT_EQ(row.attempts, 0);
}

TEST_P(DeadLetters, ReplayedAfterTheirKeyWentOnJoinTheBackInTheLogsOrder) {
  enqueue_keys({"a", "a", "a", "b", "b"});
  checkpoint(lease(events, 0, OnDead::proceed),
             {.position = {5}, .parked = {dead(2), dead(1), retrying(3, -1h), dead(5), dead(4)}});
  EXPECT_EQ(admin.replay({}), 4);
  EXPECT_THAT(due(lease(events, 0, OnDead::proceed)), ElementsAre(3, 1, 2, 4, 5));
}

TEST_P(DeadLetters, ReplayedInsideALineKeepTheirPlace) {
  enqueue_keys({"a", "a", "a"});
  checkpoint(lease(), {.position = {3}, .parked = {dead(1), dead(2, "other"), blocked(3)}});
  EXPECT_EQ(admin.replay({.error = "other"}), 1);
  EXPECT_THAT(due(lease()), IsEmpty());
  EXPECT_EQ(admin.replay({}), 1);
  EXPECT_THAT(due(lease()), ElementsAre(1, 2, 3));
}

TEST_P(DeadLetters, DiscardedLetTheirLinesGoOn) {
  enqueue_keys({"a", "a", "a", "b", "b"});
  checkpoint(lease(),
             {.position = {5}, .parked = {dead(1), dead(2), blocked(3), dead(4), blocked(5)}});
  EXPECT_EQ(admin.discard({.key = "a"}), 2);
  EXPECT_THAT(due(lease()), ElementsAre(3));
  EXPECT_EQ(admin.count_dead({}), 1);
}

TEST_P(DeadLetters, ChangesRevokeTheLeasesOfTheDestinationsThatTheyTouch) {
  enqueue_keys({"a"});
  const DestinationRecord two_lanes{"events", "amqp", {}, 2};
  const Lease bystander = lease({"audit", "amqp"});
  checkpoint(bystander, {.parked = {dead(1)}});
  for (const auto change : {&detail::AdminStore::replay, &detail::AdminStore::discard}) {
    const Lease lane = lease(two_lanes, 0);
    const Lease other_lane = lease(two_lanes, 1);
    checkpoint(lane, {.position = {1}, .parked = {dead(1)}});
    EXPECT_EQ((admin.*change)({.key = "none"}), 0);
    EXPECT_TRUE(relay.renew(lane));

    EXPECT_EQ((admin.*change)({.destination = "events"}), 1);
    EXPECT_FALSE(relay.checkpoint(lane, {.position = {1}, .parked = {dead(1)}}));
    EXPECT_FALSE(relay.renew(other_lane));
    EXPECT_TRUE(relay.renew(bystander));
    EXPECT_EQ(admin.count_dead({}), 1);
  }
}

}  // namespace
}  // namespace postrider::test
