// What a read and a checkpoint of the log carry, beside a long transaction or a large insert.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "operations/source_admin.hpp"
#include "sources/log/log_reader.hpp"
#include "sources/test_lane.hpp"
#include "support/databases/test_database.hpp"
#include "support/eventually.hpp"
#include "support/watched_log.hpp"

namespace postrider::test {
namespace {

using namespace std::chrono_literals;
using Kind = detail::SourceRow::Kind;

class LargeJob : public testing::TestWithParam<Engine> {
 protected:
  void restart() {
    lane.reset();
    lane.emplace(sandbox.database(), [this](const detail::Acquired& acquired) {
      return detail::open_log_reader(log, acquired, {});
    });
  }

  void enqueue(const std::string& payload, Duration delay = {}) const {
    sandbox.database().transact([&](Transaction& tx) {
      tx.enqueue(Draft::text("Event", payload, {.key = "k", .delay = delay}));
    });
  }

  /// In one statement. `not_before` is SQL.
  void insert_thousands(int thousands, std::string_view not_before) const {
    sandbox.execute(fmt::format(
        "INSERT INTO {} (type, {}, payload, not_before) "
        "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000) "
        "SELECT 'Event', 'k', 'job', {} FROM n, n AS m WHERE m.i <= {}",
        sandbox.table("messages"), GetParam() == Engine::mysql ? "`key`" : "key", not_before,
        thousands));
  }

  [[nodiscard]] std::int64_t number(const std::string& sql) const {
    return sandbox.execute(sql).scalar().integer();
  }

  /// Reads once, delivers what is ready, and parks what is delayed.
  detail::SourceRows serve() {
    detail::SourceRows read = lane->try_read().value();
    std::vector<detail::SourceRow> delivered;
    std::vector<detail::Parking> parked;
    for (const detail::SourceRow& row : read.rows) {
      if (row.kind == Kind::ready) {
        delivered.push_back(row);
        if (row.message->payload != "job") sent.push_back(row.message->payload);
      } else {
        parked.push_back({row.seq, detail::ParkedState::delayed});
      }
    }
    parked_count += parked.size();
    last_checkpoint = lane->checkpoint(delivered, parked);
    lane->reader().prepare(last_checkpoint);
    EXPECT_TRUE(lane->store(last_checkpoint));
    lane->reader().settle(last_checkpoint);
    return read;
  }

  [[nodiscard]] bool serves_until(const std::function<bool()>& condition) {
    return eventually([&] {
      serve();
      return condition();
    });
  }

  TestDatabase sandbox{GetParam()};
  WatchedLog log{detail::store_of(sandbox.database()).log()};
  std::optional<TestLane> lane;
  std::vector<std::string> sent;
  std::size_t parked_count = 0;
  detail::Checkpoint last_checkpoint;
};

using LongTransaction = LargeJob;
INSTANTIATE_TEST_SUITE_P(Sources, LargeJob, testing::ValuesIn(all_engines), engine_name);
INSTANTIATE_TEST_SUITE_P(Sources, LongTransaction, testing::Values(Engine::postgres), engine_name);

TEST_P(LargeJob, OfOneKeyIsLookedAtOnce) {
  insert_thousands(6, "NULL");
  restart();
  for (int look = 0; look < 6; ++look) EXPECT_FALSE(lane->sees_other_than({"k"}));
  EXPECT_EQ(log.rows_looked_at, 6000U);
}

TEST_P(LargeJob, OfDelayedRowsIsParkedBetweenTheOthers) {
  restart();
  insert_thousands(6, "'2099-01-01 00:00:00'");
  enqueue("due before them", 1h);
  enqueue("live");

  ASSERT_TRUE(serves_until([&] { return !sent.empty(); }));
  EXPECT_LE(parked_count, 1500U);
  const std::string parked = "SELECT count(*) FROM " + sandbox.table("parked");
  ASSERT_TRUE(serves_until([&] { return number(parked + " WHERE payload <> 'job'") == 1; }));
  EXPECT_LE(parked_count, 2000U);
  if (GetParam() != Engine::mysql) {
    EXPECT_FALSE(lane->is_idle());
    EXPECT_TRUE(serve().cut_short);
  }

  restart();
  EXPECT_TRUE(serves_until([&] { return parked_count >= 6001; }));
  EXPECT_TRUE(lane->becomes_idle());
  EXPECT_EQ(number(parked), 6001);
  EXPECT_THAT(sent, testing::ElementsAre("live"));
}

TEST_P(LongTransaction, CostsNothingForTheGapsThatItKeepsOpen) {
  restart();
  const auto writer = detail::store_of(sandbox.database()).begin({});
  const auto write = [&](const char* payload) {
    writer->execute("SELECT postrider.enqueue('Event', $1::jsonb)", Row{payload});
  };
  const auto leave_gaps = [&] {
    sandbox.execute(R"(DO $$ BEGIN FOR i IN 1..1500 LOOP
      PERFORM nextval('postrider.messages_seq_seq');
      INSERT INTO postrider.messages (type, payload) VALUES ('Event', 'job'); END LOOP; END $$)");
  };
  write("1");
  leave_gaps();
  write("2");
  leave_gaps();
  const std::string undelivered =
      "SELECT count(*) FROM postrider.deliveries WHERE state <> 'delivered'";

  for (const char* const live : {"before a restart", "after it"}) {
    ASSERT_TRUE(serves_until([&] { return log.gaps_asked_for == 0 && number(undelivered) == 0; }));
    enqueue(live);
    serve();
    EXPECT_EQ(sent.back(), live);
    EXPECT_EQ(log.gaps_asked_for, 0U);
    EXPECT_LE(last_checkpoint.position.gaps.size(), 60U);
    EXPECT_THAT(last_checkpoint.position.pages, testing::IsEmpty());
    EXPECT_EQ(number("SELECT postrider.passed_by(NULL)"), 0);
    EXPECT_TRUE(lane->is_idle());
    if (sent.size() == 1) restart();
  }

  writer->commit();
  enqueue("3");
  EXPECT_EQ(number(undelivered), 3);
  EXPECT_EQ(sandbox.database().status().at(0).pending, 3);
  EXPECT_FALSE(lane->is_idle());
  EXPECT_TRUE(serves_until([&] { return number("SELECT postrider.passed_by(NULL)") == 6005; }));
  EXPECT_THAT(sent, testing::ElementsAre("before a restart", "after it", "1", "2", "3"));
  EXPECT_EQ(number("SELECT count(*) FROM postrider.gap_pages"), 0);
}

}  // namespace
}  // namespace postrider::test
