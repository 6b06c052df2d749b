#include "stores/sharing_test.hpp"

#include <algorithm>

namespace postrider::test {
namespace {

STORE_SUITE(SharedRead, SharingTest);

TEST_P(SharedRead, GivesEachLaneWhatItsOwnReadWould) {
  const DestinationRecord orders{"orders", "amqp", {"Order*"}, 3};
  for (int lane = 0; lane < 3; ++lane) join(orders, lane);
  join(audit);
  enqueue_many(5);
  for (const Key& key : {Key(), Key(), Key("a"), Key("b"), Key("größe"), Key("注文"), Key("a")}) {
    enqueue(Draft::text("OrderPlaced", "{}", {.key = key, .headers = {{"tenant", "7"}}}));
    enqueue(Draft::bytes("OrderPaid", std::string("\0\xff", 2), {.key = key}));
    enqueue(Draft::text("OrderLate", "{}", {.key = key, .delay = 1h}));
  }
  read_all();
  EXPECT_EQ(watched.reads, 1U);

  for (const Lane& lane : lanes) {
    detail::LogRows own = read_log(lane.lease);
    std::erase_if(own.rows, [](auto& row) { return row.kind == detail::SourceRow::Kind::other; });
    ASSERT_EQ(seqs_of(lane), seqs_of(own));
    for (std::size_t at = 0; at < own.rows.size(); ++at) {
      ASSERT_EQ(lane.rows[at].kind, own.rows[at].kind);
      EXPECT_TRUE(!own.rows[at].message || *lane.rows[at].message == *own.rows[at].message);
    }
  }
}

TEST_P(SharedRead, ReadsABacklogAndEachLaterRowOnceForAll) {
  for (int lane = 0; lane < 8; ++lane) join(with_lanes(8), lane);
  for (const char* name : {"one", "two", "three"}) join({name, "amqp"});
  budget.rows = 10;
  enqueue_many(200);
  read_all();
  const std::size_t reads_of_backlog = watched.reads;
  for (int commit = 0; commit < 5; ++commit) {
    enqueue_many(1);
    read_all();
  }
  EXPECT_EQ(watched.rows_read, 205U);
  EXPECT_EQ(watched.reads - reads_of_backlog, 5U);
  std::size_t given = 0;
  for (const Lane& lane : lanes) given += lane.rows.size();
  EXPECT_EQ(given, 4 * 205U);
  EXPECT_EQ(shared->bytes_of_each(), 0U);
}

TEST_P(SharedRead, WakesThoseWithRowsAndIsNoProofThatALaterCommitIsRead) {
  Lane& first = join(events);
  Lane& second = join(audit);
  try_read(first);
  EXPECT_EQ(second.wakes, 0);
  enqueue_many(1);
  shared->note_commit();
  try_read(second);
  EXPECT_EQ(second.wakes, 1) << "it must read again";
  try_read(second);
  EXPECT_THAT(seqs_of(second), ElementsAre(1));
  EXPECT_EQ(second.wakes, 1);
  EXPECT_EQ(first.wakes, 1);
}

TEST_P(SharedRead, LeavesLargePayloadsToTheLaneThatWantsThem) {
  Lane& first = join(events);
  Lane& second = join(audit);
  budget = {10, 20'000};
  const std::string large(15'000, 'x');
  for (int count = 0; count < 3; ++count) enqueue(Draft::text("Event", large, {.key = "k"}));
  EXPECT_EQ(try_read(first).value().rows.size(), 2U);
  EXPECT_LT(2 * shared->bytes_of_each(), large.size());
  read_all();
  EXPECT_THAT(seqs_of(first), ElementsAre(1, 2, 3));
  EXPECT_THAT(seqs_of(second), ElementsAre(1, 2, 3));
  for (const detail::SourceRow& row : second.rows) EXPECT_EQ(row.message->payload, large);
}

TEST_P(SharedRead, HoldsAKeyThatWasParkedBeforeOrAfterIt) {
  Lane& first = join(events);
  Lane& second = join(audit);
  enqueue_keys({"before", "after"});
  read_all();
  save(second, {.parked = {dead(1)}, .unsettled = {2}});
  enqueue_keys({"free"});
  read_all();
  EXPECT_EQ(watched.rows_read, 3U) << "a dead letter of another key costs nothing";
  enqueue_keys({"before", "free"});
  read_all();

  enqueue_keys({"after", "free"});
  try_read(first);
  save(second, {.parked = {retrying(2, 1h)}, .unsettled = {3, 4, 5}});
  try_read(second);
  EXPECT_EQ(kinds_of(first), "rrrrrrr");
  EXPECT_EQ(kinds_of(second), "rrrhrhr");
}

TEST_P(SharedRead, GivesNoErasedMessageUnderANewLease) {
  Lane& first = join(events);
  join(audit);
  enqueue_keys({"erased", "kept"});
  try_read(first);
  ASSERT_EQ(operations.erase({.key = "erased"}, by_ada).messages, 1);

  Lane& again = join(audit);
  try_read(again);
  EXPECT_THAT(seqs_of(again), ElementsAre(2));
}

TEST_P(SharedRead, TellsALaneOfItsLostLeaseAndTakesItsRowsBack) {
  Lane& first = join(events);
  Lane& second = join(audit);
  enqueue_many(1);
  try_read(first);
  pause("audit");
  enqueue_many(1);
  try_read(first);
  EXPECT_FALSE(try_read(second));
  EXPECT_THAT(seqs_of(first), ElementsAre(1, 2));
}

TEST_P(SharedRead, IsJoinedAgainAfterARewindWhichPassesParkedRows) {
  Lane& first = join(events);
  const Lane& second = join(audit);
  enqueue_keys({"a", "dead", "b"});
  read_all();
  save(second, {.parked = {dead(2)}});
  ASSERT_EQ(operations.rewind("audit", {}, by_ada), 2);
  lanes.pop_back();
  const Lane& rewound = join(audit);
  join({"new", "amqp"});
  try_read(lanes.back());
  read_all();
  EXPECT_THAT(seqs_of(rewound), ElementsAre(1, 3));

  const std::size_t before = watched.rows_read;
  enqueue_keys({"c"});
  read_all();
  read_all();
  EXPECT_THAT(seqs_of(rewound), ElementsAre(1, 3, 4));
  EXPECT_THAT(seqs_of(first), ElementsAre(1, 2, 3, 4));
  EXPECT_EQ(watched.rows_read - before, 1U);
}

TEST_P(SharedRead, KeepsLittleForALaneThatStallsAndNotForLong) {
  constexpr std::size_t most_bytes = 20'000;
  shared = std::make_shared<detail::SharedReads>(detail::SharingLimits{.bytes = most_bytes});
  Lane& quick = join(events);
  Lane& stalled = join(audit);
  read_all();
  now += 1s;
  budget.rows = 10;
  enqueue_many(200);
  for (int read = 0; read < 20; ++read) {
    EXPECT_EQ(try_read(quick).value().rows.size(), 10U);
    EXPECT_THAT(2 * stalled.reader->kept_bytes(),
                testing::AllOf(testing::Gt(0), testing::Le(most_bytes)));
  }
  quick.reader->tend(now + 2s);
  EXPECT_EQ(stalled.reader->kept_bytes(), 0U);
  read_all();
  EXPECT_EQ(seqs_of(stalled), seqs_of(quick));
}

TEST_P(SharedRead, WaitsAMomentForASiblingThatGoesOn) {
  shared = std::make_shared<detail::SharedReads>(detail::SharingLimits{.bytes = 40'000});
  Lane& quick = join(with_lanes(2), 0);
  join(with_lanes(2), 1);
  read_all();
  budget.rows = 10;
  enqueue_many(400);
  int reads = 0;
  while (!try_read(quick).value().is_put_off) ASSERT_LT(++reads, 100);
  now += 10ms;
  EXPECT_FALSE(try_read(quick).value().is_put_off);
  read_all();
  EXPECT_EQ(watched.rows_read, 400U);
}

TEST_P(SharedRead, StoresTheMessagesInFlightAsFewGaps) {
  const Lane& lane = join(with_lanes(4), 0);
  join(with_lanes(4), 1);
  enqueue_many(100);
  read_all();
  std::vector<Seq> unsettled = seqs_of(lane);
  const Seq delivered = unsettled.at(5);
  std::erase(unsettled, delivered);
  const Position stored = save(lane, {.unsettled = unsettled}).position;
  EXPECT_EQ(stored.gaps.size(), 2U);
  EXPECT_TRUE(stored.covers(delivered));
  EXPECT_TRUE(std::ranges::none_of(unsettled, [&](Seq seq) { return stored.covers(seq); }));
}

}  // namespace
}  // namespace postrider::test
